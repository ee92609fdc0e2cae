// Many sandboxes at once.

#include "Rig.h"
#include "base/Files.h"
#include "base/Units.h"
#include "support/Processes.h"
#include "vm/HostFigures.h"

#include <QDir>
#include <QElapsedTimer>

namespace glovebox::bench {

namespace {

struct Footprint {
    double seconds = 0;
    double mebibytes = 0;
};

QString processFile(const QString &process, const QString &name)
{
    return readFile("/proc/" + process + '/' + name, MiB).value_or(QByteArray());
}

/// Pages that processes share count in proportion.
Footprint footprintOf(const QStringList &processes)
{
    Footprint sum;
    for (const QString &process : processes) {
        const QString proportional = processFile(process, "smaps_rollup").section("\nPss:", 1).simplified();
        sum.mebibytes += proportional.section(' ', 0, 0).toDouble() / KiB;
        clockid_t clock{};
        timespec used{};
        require(clock_getcpuclockid(process.toInt(), &clock) == 0 && clock_gettime(clock, &used) == 0,
                "A process is gone.");
        sum.seconds += static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
    }
    return sum;
}

/// The engine, its sandboxes' processes and their packet stacks.
QStringList engineProcesses(Rig &rig)
{
    const int engine = rig.call("engine.status").value("pid").toInt();
    QStringList processes{QString::number(engine)};
    for (const int sandbox : test::childrenOf(engine, "gbx-sandbox")) {
        for (const int process : test::childrenOf(sandbox, "packet-stack") + QList{sandbox})
            processes += QString::number(process);
    }
    return processes;
}

struct LoopTimings {
    Timings screenshot;
    Timings click;
};

LoopTimings timeLoop(Agent &agent, int *clicks)
{
    LoopTimings timings;
    for (int round = 0; round < 30; ++round) {
        QByteArray reply;
        timings.click.measure([&] { reply = agent.act(Rig::click()); });
        require(Rig::showsClick(Agent::pictureIn(reply), ++*clicks), "A picture was stale.");
        QTest::qWait(100);
        timings.screenshot.measure([&] { agent.act({{"action", "screenshot"}}); });
    }
    return timings;
}

void printSlowDown(const QString &work, const Timings &crowded, const Timings &alone)
{
    const double ratio = crowded.median() / alone.median();
    Row{work,
        crowded.describe(),
        alone.describe(),
        QString::number(ratio, 'f', 2) + " times as long",
        "within 1.5 times",
        ratio <= 1.5}
        .print();
}

} // namespace

void measureSixteen()
{
    constexpr int count = 16;
    constexpr int idleSeconds = 30;
    Rig rig;
    QStringList ids{rig.newSandbox(rig.small())};
    const auto agent = rig.agentOf(ids.first());
    rig.countClicks(ids.first(), *agent);
    int clicks = 0;
    const LoopTimings alone = timeLoop(*agent, &clicks);
    const Footprint withOne = footprintOf(engineProcesses(rig));
    QStringList emulators{QString::number(rig.describe(ids.first()).value("vm_pid").toInt())};
    while (ids.size() < count) {
        ids += rig.newSandbox(rig.small());
        rig.agentOf(ids.last())->act(Rig::click());
        emulators += QString::number(rig.describe(ids.last()).value("vm_pid").toInt());
    }
    QTest::qWait(5000);
    const QStringList engine = engineProcesses(rig);
    const Footprint engineBefore = footprintOf(engine);
    const Footprint emulatorsBefore = footprintOf(emulators);
    QTest::qWait(idleSeconds * 1000);
    const Footprint engineAfter = footprintOf(engine);
    const Footprint emulatorsAfter = footprintOf(emulators);
    const LoopTimings crowded = timeLoop(*agent, &clicks);

    const auto percentEach = [](double seconds) { return 100 * seconds / idleSeconds / count; };
    const auto describe = [](double percent, double mebibytes) {
        return formatted("%1% of a core, %2 MiB", QString::number(percent, 'f', 2), qRound(mebibytes));
    };
    const double percent = percentEach(engineAfter.seconds - engineBefore.seconds);
    const double mebibytes = (engineAfter.mebibytes - withOne.mebibytes) / (count - 1);
    Row{"The engine, for each idle sandbox", describe(percent, mebibytes), {}, {}, "under 1% and 40 MiB",
        percent < 1 && mebibytes < 40}
        .print();
    Row{"The engine in all, with one sandbox", formatted("%1 MiB", qRound(withOne.mebibytes))}.print();
    Row{"QEMU, for each idle sandbox",
        describe(percentEach(emulatorsAfter.seconds - emulatorsBefore.seconds), emulatorsAfter.mebibytes / count)}
        .print();
    printSlowDown("A screenshot with 16 sandboxes up", crowded.screenshot, alone.screenshot);
    printSlowDown("A click with 16 sandboxes up", crowded.click, alone.click);
}

void measureHundred()
{
    constexpr int wanted = 100;
    const auto pages = test::LoopbackServer::slowPages();
    Rig rig;
    const QString parent = rig.newSandbox(rig.opening(pages, "pages.test/", "limits.memory = '1GiB'\n"));
    rig.agentOf(parent)->act(Rig::click());
    // Firefox has work of its own for a while after its start, which each fork would repeat.
    QTest::qWait(45'000);
    rig.call("checkpoint.take", {{"id", parent}});

    QStringList emulators;
    Timings click;
    int answered = 0;
    // With less room than this the next fork would wait, and the host is about to run out.
    const auto hasRoom = [] { return availableMemory() > 3 * GiB; };
    while (emulators.size() < wanted && hasRoom() && (click.count() == 0 || click.percentile(100) < 30'000)) {
        const QString id = rig.call("sandbox.fork", {{"id", parent}, {"name", "1"}}).value("id").toString();
        emulators += QString::number(rig.describe(id).value("vm_pid").toInt());
        QByteArray reply;
        click.measure([&] { reply = rig.agentOf(id)->act(Rig::click()); });
        answered += Rig::showsClick(Agent::pictureIn(reply), 2) ? 1 : 0;
    }
    const Footprint all = footprintOf(emulators + engineProcesses(rig));
    Row{"Forks with Firefox open, all up at once, that answered a click",
        formatted("%1 of %2, in %3", answered, emulators.size(), click.describe()),
        {},
        formatted("%1 MiB each, proportional", qRound(all.mebibytes / static_cast<double>(emulators.size()))),
        "100",
        answered == wanted}
        .print();
}

void measureCrowd()
{
    constexpr int count = 50;
    Rig rig("spares = 0\nmemory_budget = '4GiB'");
    rig.remove(rig.newSandbox(rig.small()));
    const QString script = R"(id=$("$0" new "$@") && "$0" exec "$id" -- echo done && "$0" rm "$id")";
    const QStringList arguments = QStringList{"-c", script, GLOVEBOX_BIN_DIR "/glovebox"} + rig.small();
    std::array<QProcess, count> runs;
    QElapsedTimer timer;
    timer.start();
    for (QProcess &run : runs) {
        run.setProcessEnvironment(rig.engine().environment());
        run.start("sh", arguments);
    }
    int finished = 0;
    int waited = 0;
    for (QProcess &run : runs) {
        const test::Ran ran = test::waitForExit(run);
        finished += ran.status == 0 && ran.out == "done\n" ? 1 : 0;
        waited += ran.err.contains("Waiting for memory") ? 1 : 0;
    }
    Row{"50 runs started at once, with memory for 8",
        formatted("%1 s", timer.elapsed() / 1000),
        {},
        formatted("%1 finished, %2 waited", finished, waited),
        "all finish",
        finished == count}
        .print();
}

} // namespace glovebox::bench
