// What an agent waits for in Firefox: its first page, slow pages, and a whole task.

#include "Rig.h"
#include "base/Clock.h"
#include "base/Files.h"
#include "ocr/Target.h"

namespace glovebox::bench {

namespace {

test::LoopbackServer dokuWiki()
{
    return {"/usr/bin/python3", {"-B", GLOVEBOX_SOURCE_DIR "/tests/apps/serve.py", "dokuwiki"}};
}

QJsonObject clickAt(QPoint at)
{
    return {{"action", "left_click"}, {"coordinate", QJsonArray{at.x(), at.y()}}};
}

QImage screenOf(Rig &rig, const QString &id)
{
    return QImage::fromData(rig.engine().run({"screenshot", id, "-"}).out).convertToFormat(QImage::Format_RGB32);
}

/// Knows when a sandbox's screen last changed by more than a caret or a status line.
class ChangeWatch {
public:
    ChangeWatch(Rig &rig, const QString &id)
    {
        const auto note = [last = m_last](const Message &update) {
            constexpr qsizetype leastBytes = 4 * qsizetype(20'000);
            if (update.blob.size() >= leastBytes)
                *last = Milliseconds(update.json["since_ms"].toInteger());
        };
        detach(rig.connection().call("screen.watch", {{"id", id}}, {.cancel = m_done, .onUpdate = note}));
    }
    ~ChangeWatch() { m_done.cancel(); }
    ChangeWatch(const ChangeWatch &) = delete;
    ChangeWatch &operator=(const ChangeWatch &) = delete;

    Milliseconds last() const { return *m_last; }

private:
    std::shared_ptr<Milliseconds> m_last = std::make_shared<Milliseconds>();
    CancelToken m_done;
};

struct TaskStep {
    QJsonObject call;
    QString xdotool;
};

/// Reads, searches and looks at histories, by keyboard and mouse.
QList<TaskStep> wikiTask()
{
    const auto key = [](const QString &keys) { return TaskStep{{{"action", "key"}, {"text", keys}}, "key " + keys}; };
    const auto type = [](const QString &text) {
        return TaskStep{{{"action", "type"}, {"text", text}}, "type --delay 12 '" + text + "'"};
    };
    const TaskStep clickOnText{clickAt({640, 600}), "mousemove 640 600 click 1"};
    QList<TaskStep> steps;
    for (const QString page : {"travel", "kitchen", "parking"}) {
        steps += {key("ctrl+l"),      type("wiki.test/doku.php?id=" + page),
                  key("Return"),      clickOnText,
                  key("alt+shift+o"), key("alt+Left"),
                  key("alt+shift+f"), type(page),
                  key("Return"),      clickOnText};
    }
    return steps;
}

} // namespace

void measureFirstPage()
{
    const auto wiki = dokuWiki();
    const auto reader = TextReader::load();
    require(reader.has_value(), test::errorOf(reader));
    Rig rig;
    rig.remove(rig.newSandbox());
    const auto timeOpening = [&](const QString &source, Timings *timings) {
        QString id;
        timings->measure([&] { id = rig.newSandbox(rig.opening(wiki, "wiki.test/")); });
        const QImage screen = screenOf(rig, id);
        require(readTarget(**reader, screen, {240, 324}).label == "Welcome", "The page was not drawn.");
        require(rig.describe(id).value("started_from") == source, "A sandbox did not start from: " + source);
        rig.remove(id);
    };
    Timings boot;
    Timings memory;
    Timings spare;
    rig.engine().setEngineSettings("start_from_memory = false");
    timeOpening("boot", &boot);
    rig.engine().setEngineSettings("spares = 1");
    timeOpening("memory", &memory);
    rig.waitForSpare();
    timeOpening("spare", &spare);
    printSpeedUp("`new --open` from the saved start, until the page is drawn", memory, boot, 10);
    printSpeedUp("The same from a spare", spare, boot, 25);
}

void measureSlowClicks()
{
    constexpr int pageClicks = 90;
    constexpr int programClicks = 10;
    constexpr Milliseconds referenceSleep = 2s;
    const auto pages = test::LoopbackServer::slowPages();
    Rig rig;
    const QString id = rig.newSandbox(rig.opening(pages, "pages.test/?noise&delays=200,500,1000,300,2500,700,1500"));
    const auto agent = rig.agentOf(id);
    const ChangeWatch changes(rig, id);
    int right = 0;
    int rightAfterSleep = 0;
    Timings lateness;
    const auto timeClick = [&](QPoint at, const std::function<bool(const QImage &)> &isRight) {
        const Milliseconds start = uptime();
        const QByteArray reply = agent->act(clickAt(at));
        const Milliseconds end = uptime();
        QCoreApplication::processEvents();
        const bool wasRight = isRight(Agent::pictureIn(reply)) && changes.last() > start && changes.last() <= end;
        right += wasRight ? 1 : 0;
        rightAfterSleep += wasRight && changes.last() - start <= referenceSleep ? 1 : 0;
        if (wasRight)
            lateness.add(static_cast<double>((end - changes.last()).count()));
    };
    for (int click = 1; click <= pageClicks; ++click)
        timeClick({300, 300}, [click](const QImage &picture) { return Rig::showsClick(picture, click); });
    // The panel's Terminal, Text Editor and Files. The screen is right if nothing more is drawn afterwards.
    const QList<QPoint> launchers{{155, 780}, {280, 780}, {380, 780}};
    for (int click = 0; click < programClicks; ++click) {
        timeClick(launchers[click % launchers.size()], [](const QImage &) {
            QTest::qWait(2000);
            return true;
        });
        agent->act({{"action", "key"}, {"text", "alt+F4"}});
    }
    Row{"The right screen after a click that loads a slow page or starts a program",
        formatted("%1 in 100", right),
        formatted("%1 in 100", rightAfterSleep),
        {},
        "95 in 100",
        right >= 95}
        .print();
    Row{"From that screen's last change until the agent has it", lateness.describe()}.print();
}

void measureTask()
{
    const auto wiki = dokuWiki();
    Rig rig;
    const QByteArray tools = "extends = 'desktop'\npackages = ['imagemagick', 'scrot', 'xdotool']\n";
    const QString folder = rig.engine().home().templates() + "/reference-loop";
    require(QDir().mkpath(folder) && writeFile(folder + "/template.toml", tools), "Cannot write the template.");
    const QString id = rig.newSandbox(rig.opening(wiki, "wiki.test/") + QStringList{"--template", "reference-loop"});
    const auto agent = rig.agentOf(id);
    const auto pagesLoaded = [&] {
        return std::ranges::count_if(rig.engine().events(id, "network"), [](const QJsonObject &request) {
            return request["url"].toString().contains("/doku.php");
        });
    };
    const QList<TaskStep> steps = wikiTask();
    // Both loops then meet a browser that has seen such pages.
    for (const TaskStep &step : steps.first(10))
        agent->act(step.call);

    const auto pagesBefore = pagesLoaded();
    Timings measured;
    measured.measure([&] {
        for (const TaskStep &step : steps)
            agent->act(step.call);
    });
    require(pagesLoaded() - pagesBefore >= 9, "The task did not load its pages.");
    Timings baseline;
    baseline.measure([&] {
        for (const TaskStep &step : steps) {
            const QString command =
                "xdotool " + step.xdotool +
                " && sleep 2 && scrot -o /tmp/s.png && convert /tmp/s.png -resize '1280x800!' /tmp/s.png";
            const QJsonObject ended = rig.call("sandbox.exec", {{"id", id}, {"argv", QJsonArray{"sh", "-c", command}}});
            require(ended["exit"] == 0, "The reference loop failed.");
        }
    });
    printSpeedUp("A task of 30 steps in DokuWiki", measured, baseline, 4);
}

} // namespace glovebox::bench
