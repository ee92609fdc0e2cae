#pragma once

#include <QProcess>

#include <array>
#include <cstdio>
#include <functional>

#include <sys/resource.h>

namespace glovebox::bench {

/// In milliseconds, of this process and of the programs that it has run. Other work on the host does not count.
inline double processorTime()
{
    double time = 0;
    for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval &part : {usage.ru_utime, usage.ru_stime})
            time += 1e3 * static_cast<double>(part.tv_sec) + static_cast<double>(part.tv_usec) / 1e3;
    }
    return time;
}

inline double processorTimeOf(const std::function<void()> &job)
{
    const double start = processorTime();
    job();
    return processorTime() - start;
}

/// The mean processor time of each job. They take turns, so that a busy moment costs both alike.
inline std::array<double, 2> race(int rounds, const std::function<void(int side, int round)> &job)
{
    std::array<double, 2> times{};
    for (int round = 0; round < rounds; ++round) {
        for (const int side : {0, 1})
            times.at(side) += processorTimeOf([&] { job(side, round); }) / rounds;
    }
    return times;
}

inline void printRatio(const char *what, std::array<double, 2> values, const char *unit)
{
    std::printf("%-46s %10.2f %10.2f %-4s ratio %.3f\n", what, values[0], values[1], unit, values[1] / values[0]);
    std::fflush(stdout);
}

inline QByteArray runToEnd(const QString &program, const QStringList &arguments)
{
    QProcess process;
    process.start(program, arguments);
    if (!process.waitForFinished(-1) || process.exitCode() != 0)
        qFatal("%s failed: %s", qPrintable(program), process.readAllStandardError().constData());
    return process.readAllStandardOutput();
}

} // namespace glovebox::bench
