#include "MainWindow.h"
#include "Settings.h"
#include "base/Version.h"
#include "look/Theme.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QSettings>
#include <QTextStream>

#include <unistd.h>

using namespace glovebox;

namespace {

constexpr int exitFailed = 1;
constexpr int exitBadUsage = 2;

int complain(const QString &message, int status)
{
    QTextStream(stderr) << "glovebox-gui: " << visibleText(message) << '\n';
    return status;
}

bool hasDisplay()
{
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char *name) { return !qEnvironmentVariableIsEmpty(name); });
}

} // namespace

int main(int argc, char **argv)
{
    // --help and --version work without a display.
    const std::unique_ptr<QCoreApplication> application(hasDisplay() ? new QApplication(argc, argv)
                                                                     : new QCoreApplication(argc, argv));
    QCoreApplication::setApplicationName("glovebox-gui");
    QCoreApplication::setApplicationVersion(productVersion());

    QCommandLineParser parser;
    parser.setApplicationDescription("Glovebox's window: watch sandboxes, and decide what their agents may do.");
    const QCommandLineOption select("select", "Show this sandbox first.", "ID");
    const QCommandLineOption help({"h", "help"}, "Print this help.");
    const QCommandLineOption version("version", "Print the version.");
    parser.addOptions({select, help, version});
    if (!parser.parse(QCoreApplication::arguments()))
        return complain(parser.errorText() + " See --help.", exitBadUsage);
    if (parser.isSet(help))
        parser.showHelp();
    if (parser.isSet(version))
        parser.showVersion();
    if (!parser.positionalArguments().isEmpty())
        return complain(
            formatted("Unexpected argument %1. See --help.", inQuotes(parser.positionalArguments().first())),
            exitBadUsage);
    if (!hasDisplay())
        return complain("There is no display. See `glovebox --help` for what works in a terminal.", exitFailed);

    const Home home = Home::fromEnvironment();
    QSettings settings(settingsFile(home, geteuid()), QSettings::IniFormat);
    Theme theme;
    EngineLink engine([home](IfStopped ifStopped) { return connectToEngine(home, "window", ifStopped); });
    MainWindow window({engine, settings, home, installedProgram("glovebox")}, theme);
    window.select(parser.value(select));
    window.show();
    engine.start();
    return QApplication::exec();
}
