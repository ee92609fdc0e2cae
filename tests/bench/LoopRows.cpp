// The agent's loop of looking and acting, beside the usual tools on the X server that this program runs on.

#include "Rig.h"
#include "base/Clock.h"
#include "base/Files.h"
#include "base/Units.h"
#include "ocr/Target.h"
#include "screen/ScreenView.h"

#include <QColorSpace>
#include <QPainter>
#include <qtestsupport_widgets.h>

namespace glovebox::bench {

namespace {

/// A window that covers the X server's screen, and the usual tools working on that.
class NativeDesktop : public QWidget {
public:
    explicit NativeDesktop(const QImage &picture)
    {
        setGeometry(picture.rect());
        show();
        require(QTest::qWaitForWindowExposed(this), "The X server shows no window.");
        setPicture(picture);
        QImage shown = QImage::fromData(screenshot()).convertToFormat(picture.format());
        shown.setColorSpace(picture.colorSpace());
        require(shown == picture, "The X server shows another picture. Its screen must be 1280x800x24.");
    }

    void setPicture(const QImage &picture)
    {
        m_picture = picture;
        repaint();
        QTest::qWait(50);
    }

    QByteArray screenshot() const
    {
        const QString file = m_folder.filePath("screen.png");
        runNatively("scrot", {"--overwrite", file});
        runNatively("convert", {file, "-resize", "1280x800!", file});
        return readFile(file, GiB).value();
    }

    static void click() { runNatively("xdotool", {"mousemove", "300", "300", "click", "1"}); }

protected:
    void paintEvent(QPaintEvent *) override { QPainter(this).drawImage(0, 0, m_picture); }

private:
    QTemporaryDir m_folder;
    QImage m_picture;
};

/// Notes how long after the engine each of its frames has been painted.
class TimedView : public ScreenView {
public:
    void take(const Message &update)
    {
        m_since = m_since.value_or(Milliseconds(update.json["since_ms"].toInteger()));
        apply(update);
    }

    Timings lags;

protected:
    bool event(QEvent *event) override
    {
        const bool handled = ScreenView::event(event);
        // Qt paints, and passes the pixels to the X server, within this event.
        if (event->type() == QEvent::UpdateRequest && m_since)
            lags.add(static_cast<double>((uptime() - *std::exchange(m_since, {})).count()));
        return handled;
    }

private:
    std::optional<Milliseconds> m_since;
};

QImage lookAt(Agent &agent)
{
    return Agent::pictureIn(agent.act({{"action", "screenshot"}}));
}

void timeClicks(Agent &agent, const QString &place)
{
    constexpr int clicks = 500;
    const NativeDesktop native(lookAt(agent));
    Timings measured;
    Timings baseline;
    int stale = 0;
    for (int click = 1; click <= clicks; ++click) {
        QByteArray reply;
        measured.measure([&] { reply = agent.act(Rig::click()); });
        stale += Rig::showsClick(Agent::pictureIn(reply), click) ? 0 : 1;
        if (click % 50 == 0) {
            baseline.measure([&] {
                NativeDesktop::click();
                native.screenshot();
            });
        }
    }
    printSpeedUp(formatted("A click %1, then a settled screenshot", place), measured, baseline, 2);
    Row{"Stale screenshots after those", formatted("%1 in %2", stale, clicks), {}, {}, "none", stale == 0}.print();
}

} // namespace

void measureScreenshots()
{
    Rig rig;
    const QString id = rig.newSandbox();
    const auto agent = rig.agentOf(id);
    QImage last = lookAt(*agent);
    NativeDesktop native(last);
    Timings measured;
    Timings baseline;
    for (int page = 0; page < 25; ++page) {
        rig.showPage(id, page);
        QTest::qWait(700); // A model thinks for longer.
        QByteArray reply;
        measured.measure([&] { reply = agent->act({{"action", "screenshot"}}); });
        const QImage picture = Agent::pictureIn(reply);
        require(picture != std::exchange(last, picture), "The screen did not change.");
        native.setPicture(picture);
        baseline.measure([&] { native.screenshot(); });
    }
    printSpeedUp("A screenshot of a changed screen", measured, baseline, 8);
}

void measureClicks()
{
    Rig rig;
    const QString terminal = rig.newSandbox();
    rig.countClicks(terminal, *rig.agentOf(terminal));
    timeClicks(*rig.agentOf(terminal), "in a terminal");
    rig.remove(terminal);

    const auto pages = test::LoopbackServer::slowPages();
    timeClicks(*rig.agentOf(rig.newSandbox(rig.opening(pages, "pages.test/"))), "in Firefox");
}

void measureReading()
{
    const QStringList labels{"Pay now", "Add to basket", "Delete account", "Send message", "Confirm order", "Sign in"};
    const auto reader = TextReader::load();
    require(reader.has_value(), test::errorOf(reader));
    Rig rig;
    const QString id = rig.newSandbox();
    rig.showPage(id, 0);
    const QImage desktop = lookAt(*rig.agentOf(id)).convertToFormat(QImage::Format_RGB32);
    Timings measured;
    Timings baseline;
    for (int round = 0; round < 30; ++round) {
        // A button that the reader has never seen, so that its cache is of no use.
        QImage frame = desktop;
        const QRect button(200, 280, 200, 40);
        const QString &label = labels[round % labels.size()];
        QFont font("DejaVu Sans");
        font.setPixelSize(13 + round / static_cast<int>(labels.size()));
        QPainter painter(&frame);
        painter.fillRect(button.adjusted(-80, -60, 80, 60), Qt::white);
        painter.fillRect(button, QColor(20, 90, 200));
        painter.setFont(font);
        painter.setPen(Qt::white);
        painter.drawText(button, Qt::AlignCenter, label);
        painter.end();
        measured.measure(
            [&] { require(readTarget(**reader, frame, button.center()).label == label, "Misread: " + label); });
        baseline.measure(NativeDesktop::click);
    }
    printSpeedUp("Reading a click's target", measured, baseline, 2);
}

void measureTyping()
{
    const QString prose = readFile("/usr/share/common-licenses/GPL-3", MiB).value().simplified();
    Rig rig;
    const QString id = rig.newSandbox();
    const auto agent = rig.agentOf(id);
    const NativeDesktop native(lookAt(*agent));
    Timings measured;
    Timings baseline;
    for (qsizetype round = 0; round < 3; ++round) {
        const QString text = prose.mid(1000 * round, 999) + '\n';
        agent->act({{"action", "type"}, {"text", "head -n 1 > typed\n"}});
        measured.measure([&] { agent->act({{"action", "type"}, {"text", text}}); });
        require(rig.engine().inGuest(id, "cat typed") == text, "The text did not arrive exactly.");
        baseline.measure([&] { runNatively("xdotool", {"type", "--delay", "12", "--", text}); });
    }
    printSpeedUp("Typing 1,000 characters, exactly", measured, baseline, 3);
}

void measureWindow()
{
    Rig rig;
    const QString id = rig.newSandbox();
    TimedView view;
    view.resize(1000, 660);
    view.show();
    require(QTest::qWaitForWindowExposed(&view), "The X server shows no window.");
    const CancelToken done;
    detach(rig.connection().call("screen.watch", {{"id", id}},
                                 {.cancel = done, .onUpdate = [&view](const Message &update) { view.take(update); }}));
    const QString scrolling = "head -n 200 /usr/share/common-licenses/GPL-3 | while read -r line; do "
                              "echo \"$line\"; read -t 0.05 <> <(:); done > /dev/pts/0; true";
    rig.call("sandbox.exec", {{"id", id}, {"argv", QJsonArray{"bash", "-c", scrolling}}});
    done.cancel();
    rig.remove(id);
    Row{"The window behind the engine's frame, while a terminal scrolls",
        view.lags.describe(),
        {},
        {},
        "under 16.7 ms",
        view.lags.percentile(90) < 1000.0 / 60}
        .print();
}

} // namespace glovebox::bench
