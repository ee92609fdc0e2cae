#include "StandInDesktop.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "base/Json.h"
#include "desktop/Notifications.h"
#include "screen/ScreenView.h"
#include "support/TestEngine.h"

#include <QApplication>
#include <QClipboard>
#include <QProcess>
#include <QRegularExpression>

#include <csignal>

#include <sys/prctl.h>

using namespace glovebox;
using namespace glovebox::test;

namespace {

constexpr int outputScale = 2;

/// Weston, as this process's display. Its headless back end has no keyboard or pointer, so it fills the X server's
/// screen instead, and passes on what xdotool does there. Its kiosk shell puts each window in full screen.
class Compositor {
public:
    Compositor()
    {
        qputenv("XDG_RUNTIME_DIR", QFile::encodeName(m_runtime.path()));
        m_weston.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
        m_weston.start("weston",
                       {"--backend=x11-backend.so", "--use-pixman", "--shell=kiosk-shell.so", "--no-config",
                        "--width=1280", "--height=800", formatted("--scale=%1", outputScale), "--socket=wayland-test"});
        while (!QFile::exists(m_runtime.filePath("wayland-test"))) {
            if (m_weston.waitForFinished(50) || m_weston.state() == QProcess::NotRunning)
                qFatal("Weston did not start: %s", m_weston.readAllStandardError().constData());
        }
        // There is no window manager to do it.
        if (QProcess::execute("xdotool", {"search", "--sync", "--class", "weston", "windowfocus", "--sync"}) != 0)
            qFatal("Cannot give Weston the keyboard.");
        qputenv("WAYLAND_DISPLAY", "wayland-test");
        qputenv("QT_QPA_PLATFORM", "wayland");
    }

    ~Compositor()
    {
        m_weston.terminate();
        m_weston.waitForFinished();
    }

    Compositor(const Compositor &) = delete;
    Compositor &operator=(const Compositor &) = delete;

private:
    QTemporaryDir m_runtime;
    QProcess m_weston;
};

} // namespace

/// The window under a Wayland compositor, with one real VM that the cases share, in order.
class WaylandTest : public QObject {
    Q_OBJECT

    static constexpr int timeout = 60'000;

private Q_SLOTS:
    void initTestCase()
    {
        QCOMPARE(QGuiApplication::platformName(), "wayland");
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine.home().data));
        const QString policy = m_engine.writeFile("policy.toml", R"(
            extends = "locked"
            clipboard = { to_guest = "allow", from_guest = "allow" }
            rule = [{ name = "touching", on = "type", match = "touch", verdict = "ask" }])");
        m_id = m_engine.newSandbox({"--template", "minimal", "--task", "Tidy up", "--policy", policy});
        QVERIFY(!m_id.isEmpty());
        m_ui = std::make_unique<TestWindow>(m_engine.home(), GLOVEBOX_BIN_DIR "/glovebox");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->window().isActiveWindow(), timeout);
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->ready<ScreenView>("screen")->frame().size(), QSize(1280, 800), timeout);
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->window().devicePixelRatio(), outputScale, timeout);
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->window().size(), QSize(1280, 800), timeout);
    }

    void keysReachTheGuestAfterATakeover()
    {
        tool("xdotool", {"key", "F7"});
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->ready("screen")->hasFocus(), timeout);
        type("a slip");
        // The second is also a shortcut of the window's.
        tool("xdotool", {"key", "ctrl+a", "ctrl+k"});
        type("echo 'Hi, $there!'x");
        tool("xdotool", {"key", "BackSpace"});
        typeLine(" >~/keys");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, "cat ~/keys"), "Hi, $there!\n", timeout);
    }

    void clicksLandOnTheGuestsPixelAtScaleTwo()
    {
        // The terminal reports each click in pixels, from its own corner.
        typeLine("printf '\\e[?9;1016h\\e[5n'; read -rsd n; echo >~/ready; "
                 "for i in 1 2 3; do read -rsd M at; echo \"${at#*;}\" >>~/clicks; done; printf '\\e[?9;1016l'");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, "cat ~/ready"), "\n", timeout);
        const auto reported = [this] { return m_engine.inGuest(m_id, "cat ~/clicks").split('\n', Qt::SkipEmptyParts); };
        const auto lastClick = [&] {
            const QString at = reported().last();
            return QPoint(at.section(';', 0, 0).toInt(), at.section(';', 1).toInt());
        };
        // An agent's click, which no scaling touches, shows where that corner is.
        handBack();
        VERIFY_EXITS(m_engine.act(m_id, json(R"({"action": "screenshot"})")), 0);
        VERIFY_EXITS(m_engine.act(m_id, json(R"({"action": "left_click", "coordinate": [500, 400]})")), 0);
        QTRY_COMPARE_WITH_TIMEOUT(reported().size(), 1, timeout);
        const QPoint corner = QPoint(500, 400) - lastClick();

        tool("xdotool", {"key", "F7"});
        const auto *screen = m_ui->ready<ScreenView>("screen");
        QTRY_VERIFY_WITH_TIMEOUT(screen->hasFocus() && m_ui->visible("controlBar"), timeout);
        for (const QPoint target : {QPoint(301, 203), QPoint(702, 455)}) {
            const qsizetype before = reported().size();
            const QPointF inView = screen->toView().map(QPointF(target) + QPointF(0.5, 0.5));
            const QPointF onOutput = screen->mapTo(screen->window(), inView) * outputScale;
            tool("xdotool",
                 {"mousemove", QString::number(int(onOutput.x())), QString::number(int(onOutput.y())), "click", "1"});
            QTRY_COMPARE_WITH_TIMEOUT(reported().size(), before + 1, timeout);
            QCOMPARE(corner + lastClick(), target);
        }
        handBack();
    }

    void clipboardMovesBothWays()
    {
        const QString readClipboard = "xclip -selection clipboard -out";
        tool("wl-copy", {"Grüße"});
        QTRY_COMPARE_WITH_TIMEOUT(QApplication::clipboard()->text(), "Grüße", timeout);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->window().isActiveWindow(), timeout);
        tool("xdotool", {"key", "ctrl+shift+v"});
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, readClipboard), "Grüße", timeout);

        m_engine.inGuest(m_id, "printf answer | xclip -selection clipboard >/dev/null 2>&1");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, readClipboard), "answer", timeout);
        tool("xdotool", {"key", "ctrl+shift+c"});
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").contains("answer"), timeout);
        QCOMPARE(tool("wl-paste", {"--no-newline"}), "answer");
    }

    void coveredWindowNotifies()
    {
        QWidget cover;
        cover.show();
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->window().isActiveWindow() && cover.isActiveWindow(), timeout);
        VERIFY_EXITS(m_engine.act(m_id, json(R"({"action": "screenshot"})")), 0);
        const auto agent = m_engine.start({"act", m_id, R"({"action": "type", "text": "touch it"})"});
        QTRY_COMPARE_WITH_TIMEOUT(m_desktop.calls("Notify").size(), 1, timeout);
        QCOMPARE(m_desktop.calls("Notify").first().value(3), "Approval needed");
        cover.close();
        m_ui->click("denyButton");
        VERIFY_EXITS(waitForExit(*agent), 3);
        QTRY_COMPARE_WITH_TIMEOUT(m_desktop.calls("CloseNotification").size(), 1, timeout);
    }

    // Weston has no xdg-activation, so this can follow the token only as far as Qt.
    void clickOnANotificationHandsQtItsToken()
    {
        Notifications notifications;
        QByteArrayList tokens;
        connect(&notifications, &Notifications::opened, this, [&] { tokens += qgetenv("XDG_ACTIVATION_TOKEN"); });
        m_desktop.forget();
        notifications.show("Approval needed", "Something");
        QTRY_COMPARE_WITH_TIMEOUT(m_desktop.calls("Notify").size(), 1, timeout);
        // Once this replaces it, the first one's id has arrived.
        notifications.show("Approval needed", "Something else");
        QTRY_COMPARE_WITH_TIMEOUT(m_desktop.calls("Notify").size(), 2, timeout);
        m_desktop.clickNotification("once");
        m_desktop.clickNotification();
        QTRY_COMPARE_WITH_TIMEOUT(tokens, QByteArrayList({"once", ""}), timeout);
    }

    void styleSheetNeedsNoImagePlugIn()
    {
        int pictures = 0;
        for (const auto &found : QRegularExpression("url\\((.*?)\\)").globalMatch(qApp->styleSheet())) {
            const QImage plain(found.captured(1), "PNG");
            QVERIFY2(found.captured(1).endsWith(".png") && !plain.isNull(), qPrintable(found.captured(1)));
            QCOMPARE(QIcon(found.captured(1)).pixmap(plain.size(), outputScale).size(), plain.size() * outputScale);
            ++pictures;
        }
        QVERIFY(pictures > 0);
    }

    void cleanupTestCase() { m_ui.reset(); }

private:
    void handBack()
    {
        tool("xdotool", {"key", "F7"});
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->ready("handBackNote")->hasFocus(), timeout);
        tool("xdotool", {"key", "Return"});
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->visible("controlBar"), timeout);
    }

    /// The window goes on meanwhile, since the tool may wait for it.
    static QString tool(const QString &program, const QStringList &arguments)
    {
        QProcess process;
        process.start(program, arguments);
        if (!QTest::qWaitFor([&] { return process.state() == QProcess::NotRunning; }, timeout) ||
            process.error() == QProcess::FailedToStart || process.exitCode() != 0)
            qFatal("%s failed: %s", qPrintable(program), process.readAllStandardError().constData());
        return process.readAllStandardOutput();
    }

    static void type(const QString &text) { tool("xdotool", {"type", "--", text}); }

    static void typeLine(const QString &text)
    {
        type(text);
        // For a newline in a text, xdotool would press Linefeed.
        tool("xdotool", {"key", "Return"});
    }

    TestEngine m_engine;
    StandInDesktop m_desktop;
    std::unique_ptr<TestWindow> m_ui;
    QString m_id;
};

int main(int argc, char **argv)
{
    const Compositor compositor;
    const QApplication application(argc, argv);
    WaylandTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "WaylandTest.moc"
