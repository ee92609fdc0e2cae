#include "MainWindow.h"
#include "Settings.h"
#include "approval/ApprovalsWindow.h"
#include "base/Process.h"
#include "base/Version.h"
#include "desktop/ScreenFit.h"
#include "desktop/Translations.h"
#include "hosts/HostsDialog.h"
#include "look/Theme.h"
#include "record/SessionStore.h"
#include "sessions/SessionDrop.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QFileInfo>
#include <QSettings>
#include <QTextStream>
#include <QUrl>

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

int replay(const Installation &installation, QStringList sessions)
{
    // A file that is not there is reported in the window, since a file manager shows no other message.
    for (QString &session : sessions) {
        if (session.startsWith("file:/"))
            session = QUrl(session).toLocalFile();
        session = SessionStore(installation.home).locate(session).value_or(session);
    }
    openSessions(installation, sessions);
    return QApplication::exec();
}

void watchHosts(EngineLink &engine, const QStringList &checkedHosts)
{
    for (const QString &host : checkedHosts)
        std::ignore = engine.addHost(host);
}

/// An approvals window with a connection of its own, which can only watch and decide, and starts no engine.
struct Approvals {
    explicit Approvals(const Installation &installation)
        : engine(
              [home = installation.home](IfStopped) { return connectToEngine(home, approvalsClient, IfStopped::Fail); },
              {.name = approvalsClient, .startsEngines = false}),
          window(engine, installation.settings)
    {
        engine.start();
    }

    EngineLink engine;
    ApprovalsWindow window;
};

int watchAndDecide(const Installation &installation, const QStringList &hosts)
{
    Approvals approvals(installation);
    watchRememberedHosts(approvals.engine, installation.settings);
    watchHosts(approvals.engine, hosts);
    Attention attention(approvals.window, nullptr);
    QObject::connect(&approvals.window, &ApprovalsWindow::queueChanged, &attention, &Attention::setQueue);
    approvals.window.show();
    return QApplication::exec();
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
    const QCommandLineOption compact("approvals", "Open only the small window that watches and decides.");
    const QCommandLineOption host("host", "Also watch another machine, over ssh; can be repeated.", "USER@SERVER");
    const QCommandLineOption help({"h", "help"}, "Print this help.");
    const QCommandLineOption version("version", "Print the version.");
    parser.addOptions({select, compact, host, help, version});
    parser.addPositionalArgument("SESSION",
                                 "A session file or id to replay, or an evaluation's folder, with no engine. "
                                 "Two sessions are compared.",
                                 "[SESSION [SESSION]]");
    if (!parser.parse(QCoreApplication::arguments()))
        return complain(parser.errorText() + " See --help.", exitBadUsage);
    if (parser.isSet(help))
        parser.showHelp();
    if (parser.isSet(version))
        parser.showVersion();
    const QStringList sessions = parser.positionalArguments();
    if (sessions.size() > 2)
        return complain(formatted("Unexpected argument %1. See --help.", inQuotes(sessions[2])), exitBadUsage);
    if (parser.isSet(compact) && (parser.isSet(select) || !sessions.isEmpty()))
        return complain("--approvals shows no single sandbox or session. See --help.", exitBadUsage);
    const QStringList hosts = parser.values(host);
    for (const QString &destination : hosts) {
        if (const Result<> checked = checkDestination(destination); !checked)
            return complain(checked.error().message, exitBadUsage);
    }
    if (!hosts.isEmpty() && !sessions.isEmpty())
        return complain("Replay a host's session with `glovebox --host HOST replay SESSION`.", exitBadUsage);
    if (!hasDisplay())
        return complain("There is no display. See `glovebox --help` for what works in a terminal.", exitFailed);

    const Home home = Home::fromEnvironment();
    QSettings settings(settingsFile(home, geteuid()), QSettings::IniFormat);
    const Installation installation{settings, home, installedProgram("glovebox")};
    QGuiApplication::setDesktopFileName("glovebox");
    const Translations translations(QLocale(),
                                    {QFileInfo(settings.fileName()).path() + "/translations",
                                     QCoreApplication::applicationDirPath() + "/../share/glovebox/translations"});
    const ScreenFit screenFit;
    Theme theme;
    theme.choose(savedTheme(settings));
    if (!sessions.isEmpty())
        return replay(installation, sessions);
    if (parser.isSet(compact))
        return watchAndDecide(installation, hosts);

    EngineLink engine([home](IfStopped ifStopped) { return connectToEngine(home, "window", ifStopped); });
    MainWindow window({installation, engine}, theme);
    std::optional<Approvals> approvals;
    QObject::connect(&window, &MainWindow::approvalsWindowWanted, &window, [&] {
        if (!approvals)
            approvals.emplace(installation).engine.shareHostsOf(engine);
        bringToFront(approvals->window);
    });
    window.select(parser.value(select));
    window.show();
    engine.start();
    watchHosts(engine, hosts);
    return QApplication::exec();
}
