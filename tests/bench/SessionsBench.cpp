// Listing and searching 10,000 sessions, and what so many cost the engine, the indexer and a new sandbox.

#include "Race.h"
#include "Rig.h"
#include "record/SessionStore.h"
#include "sandboxes/SandboxModel.h"
#include "sessions/SessionsPage.h"

#include <QApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QRandomGenerator>
#include <QSettings>
#include <QTimer>

using namespace glovebox;
using namespace glovebox::bench;

namespace {

constexpr int sessionCount = 10'000;
constexpr int rounds = 5;

QString someWords(QRandomGenerator &random, int count)
{
    static const QStringList words = QString("the order was sent to our customer on Monday with an invoice for "
                                             "delivery of twelve lamps and 48 chairs which nobody has paid yet")
                                         .split(' ');
    QStringList chosen;
    while (chosen.size() < count)
        chosen += words[random.bounded(words.size())];
    return chosen.join(' ');
}

/// A signed session of 43 events, with ten commands and ten requests, and without pictures.
Result<> writeEpisode(const QString &folder, const SigningKey &key, int number)
{
    QRandomGenerator random(number);
    const QString id = formatted("s%1", number);
    GB_LET(SessionWriter writer, SessionWriter::create(sessionPath(folder, id), key));
    Moment now = momentOf("2026-03-01T09:00:00Z") + Moment(number) * 60'000;
    const auto add = [&](std::vector<Event> events) {
        for (Event &event : events)
            event.time = timestampOf(now += random.bounded(500));
        return writer.append(events);
    };
    GB_TRY(add({{EventKind::SessionStarted,
                 {{"id", id}, {"template", "desktop"}, {"policy", "standard"}},
                 {{"task", someWords(random, 12)}, {"labels", formatted("night\nscenario-%1", number % 50)}}}}));
    for (int step = 0; step < 10; ++step) {
        const QString command = formatted("grep '%1' ticket-%2-%3.txt", someWords(random, 3), number, step);
        const bool isRefused = random.bounded(50) == 0;
        const QString host = formatted("shop%1.test", random.bounded(100));
        GB_TRY(
            add({{EventKind::Action, {{"type", "bash"}}, {{"summary", "Run a command"}, {"text", command}}},
                 {EventKind::Verdict, {{"verdict", isRefused ? "deny" : "allow"}}},
                 {EventKind::Result, {{"status", isRefused ? "refused" : "done"}}, {{"text", someWords(random, 20)}}},
                 {EventKind::Network,
                  {{"verdict", "allow"}},
                  {{"host", host}, {"method", "GET"}, {"url", formatted("https://%1/%2", host, random())}}}}));
    }
    GB_TRY(add({{EventKind::Claim, {{"subject", "outcome"}}, {{"text", someWords(random, 5)}}}}));
    GB_TRY(add({{EventKind::SessionEnded, {{"reason", "removed"}}}}));
    return writer.close();
}

/// Prints the medians of the processor's time and of the clock's.
void timeJob(const QString &what, int times, const std::function<void()> &job)
{
    Timings processor;
    Timings clock;
    for (int round = 0; round < times; ++round)
        clock.measure([&] { processor.add(processorTimeOf(job)); });
    std::printf("| %s | %.0f ms | %.0f ms |\n", qPrintable(what), processor.median(), clock.median());
    std::fflush(stdout);
}

/// It must print at least `lines`.
void timeCommand(const QString &command, qsizetype lines, int times = rounds, const QString &remark = {})
{
    timeJob(formatted("`%1`%2", command, remark), times, [&] {
        const QByteArray printed = runToEnd(GLOVEBOX_BIN_DIR "/glovebox", command.split(' '));
        require(printed.count('\n') >= lines, command + " printed too little.");
    });
}

void measureCommands()
{
    timeCommand("sessions", sessionCount, 1, ", the first time");
    timeCommand("search ticket-77-3", 2, 1, ", the first time");
    timeCommand("sessions index", 0, 1, ", the first time");
    timeCommand("sessions", sessionCount);
    timeCommand("sessions --json", sessionCount);
    timeCommand("sessions --sort outcome", sessionCount);
    timeCommand("sessions --label scenario-7 --refusals --sort refusals", 10);
    timeCommand("search ticket-77-3", 2, rounds, ", in one session");
    timeCommand("search invoice", 200, rounds, ", in all");
    timeCommand("search invoice --session s77", 2);
    timeCommand("search 转账", 0, rounds, ", too short for the index, and in none");
    timeCommand("sessions index", 0, rounds, ", with nothing new");
}

void measureSessionsPage(const Home &home)
{
    QSettings settings(home.data + "/window.ini", QSettings::IniFormat);
    const SandboxModel sandboxes;
    std::unique_ptr<SessionsPage> page;
    const auto table = [&page](const char *name) { return page->findChild<Table *>(name); };
    const auto waitForRows = [&](const char *name, int count) {
        QTimer limit;
        limit.setSingleShot(true);
        limit.start(60s);
        while (table(name)->model()->rowCount() != count) {
            require(limit.isActive(), formatted("The window did not come to list %1 %2.", count, name));
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        page->grab();
    };
    timeJob("The window's list, until it is drawn", rounds, [&] {
        page = std::make_unique<SessionsPage>(Installation{settings, home, GLOVEBOX_BIN_DIR "/glovebox"}, sandboxes);
        page->resize(1200, 800);
        page->show();
        waitForRows("sessions", sessionCount);
    });
    int column = 0;
    const auto sortAnew = [&] {
        table("sessions")->header()->setSortIndicator(++column % 10, Qt::AscendingOrder);
        waitForRows("sessions", sessionCount);
    };
    timeJob("Sorting it", rounds, sortAnew);
    table("sessions")->selectAll();
    timeJob("The same, with all selected", rounds, sortAnew);
    table("sessions")->clearSelection();
    int round = 0;
    timeJob("A search in the window", rounds, [&] {
        const bool isRare = ++round % 2 == 0;
        page->findChild<QLineEdit *>("search")->setText(isRare ? "ticket-77-3" : "invoice");
        waitForRows("hits", isRare ? 1 : 1000);
    });
}

/// The engine is no child of this program, so only the clock can tell what it does. The two homes take turns.
void measureStartsBeside(test::TestEngine &full)
{
    test::TestEngine empty;
    std::array<Timings, 2> engines;
    std::array<Timings, 2> sandboxes;
    for (int round = 0; round < 4 * rounds; ++round) {
        const int side = round % 2;
        const test::TestEngine &engine = side == 0 ? empty : full;
        const auto run = [&engine](const QStringList &arguments) {
            const auto process = engine.start(arguments);
            require(process->waitForFinished(-1) && process->exitCode() == 0, process->readAllStandardError());
            return QString(process->readAllStandardOutput().trimmed());
        };
        engines.at(side).measure([&] { run({"template", "list"}); });
        QString id;
        sandboxes.at(side).measure([&] { id = run({"new", "--template", "minimal"}); });
        run({"stop"});
        QFile::remove(sessionPath(engine.home().sessions(), id));
    }
    printRatio("The engine's start, with none and with all", {engines[0].median(), engines[1].median()}, "ms");
    printRatio("`new`, with none and with all", {sandboxes[0].median(), sandboxes[1].median()}, "ms");
}

void measureSessions(const QStringList &arguments)
{
    require(arguments.size() <= 2, "Usage: SessionsBench [FOLDER_THAT_KEEPS_THE_SESSIONS]");
    test::TestEngine engine;
    const Home &home = engine.home();
    const QString folder = QFileInfo(arguments.value(1, home.sessions())).absoluteFilePath();
    QDir().mkpath(folder);
    if (arguments.size() == 2)
        QFile::link(folder, home.sessions());
    // Under root, this gives the folder to the engine's account, which would later make every file look changed.
    require(engine.run({"template", "list"}).status == 0 && engine.run({"stop"}).status == 0, "There is no engine.");
    const SigningKey key = SigningKey::generate().value();
    for (int number = 0; number < sessionCount; ++number) {
        if (QFile::exists(sessionPath(folder, formatted("s%1", number))))
            continue;
        const Result<> written = writeEpisode(folder, key, number);
        require(written.has_value(), test::errorOf(written));
    }
    QDir(SearchIndex::folderIn(home)).removeRecursively();

    const QByteArray ownHome = qgetenv("GLOVEBOX_HOME");
    qputenv("GLOVEBOX_HOME", QFile::encodeName(home.data));
    std::printf("%d sessions in %lld MiB\n| Work | Processor | Clock |\n", sessionCount,
                SessionStore(home).totalSize() >> 20);
    measureCommands();
    measureSessionsPage(home);
    timeJob("Adding up their sizes, for the cap", rounds, [&home] { SessionStore(home).totalSize(); });
    timeJob("Looking for unfinished ones", rounds, [&home] { SessionStore(home).mergeLeftovers(); });
    qputenv("GLOVEBOX_HOME", ownHome);
    measureStartsBeside(engine);
}

} // namespace

int main(int argc, char *argv[])
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    try {
        measureSessions(QCoreApplication::arguments());
    } catch (const std::exception &problem) {
        std::fprintf(stderr, "%s\n", problem.what());
        return 1;
    }
    return 0;
}
