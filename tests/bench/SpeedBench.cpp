// Prints the table of docs/dev/testing.md. tests/bench/run gives it an X server and the images.

#include "Rig.h"

#include <QApplication>

#include <cstdio>

using namespace glovebox::bench;

int main(int argc, char *argv[])
{
    const QApplication application(argc, argv);
    const QList<std::pair<QString, void (*)()>> groups{
        {"start", measureStarts},    {"open", measureFirstPage},  {"screenshot", measureScreenshots},
        {"click", measureClicks},    {"slow", measureSlowClicks}, {"task", measureTask},
        {"read", measureReading},    {"type", measureTyping},     {"window", measureWindow},
        {"sixteen", measureSixteen}, {"crowd", measureCrowd},     {"hundred", measureHundred}};
    QStringList names;
    for (const auto &[name, measure] : groups)
        names += name;
    const QStringList chosen = argc > 1 ? QApplication::arguments().mid(1) : names;
    if (!std::ranges::all_of(chosen, [&names](const QString &name) { return names.contains(name); })) {
        qCritical("The rows are: %s.", qPrintable(names.join(", ")));
        return 2;
    }

    std::puts("| Work | Glovebox | Baseline | Result | Target | Met |\n|---|---|---|---|---|---|");
    int status = 0;
    for (const QString &name : chosen) {
        try {
            groups[names.indexOf(name)].second();
        } catch (const std::exception &problem) {
            qCritical("%s could not be measured. %s", qPrintable(name), problem.what());
            status = 1;
        }
    }
    return status;
}
