#include "record/SessionLog.h"
#include "base/Units.h"
#include "record/Verification.h"
#include "support/Check.h"
#include "support/Property.h"
#include "support/Sessions.h"

#include <QRandomGenerator>
#include <QScopeGuard>
#include <QTemporaryDir>

#include <csignal>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace glovebox;
using namespace glovebox::test;

namespace {

QImage plainScreen(QSize size, QRgb color = 0xffffffff)
{
    QImage screen(size, QImage::Format_RGB32);
    screen.fill(color);
    return screen;
}

QImage withNoise(QImage screen, QRect area, quint32 seed)
{
    QRandomGenerator random(seed);
    area &= screen.rect();
    for (int y = area.top(); y <= area.bottom(); ++y) {
        for (int x = area.left(); x <= area.right(); ++x)
            screen.setPixel(x, y, random.generate() | 0xff000000);
    }
    return screen;
}

/// Tells of each event through the pipe once it is acknowledged.
[[noreturn]] void writeUntilKilled(const QString &path, const SigningKey &key, int pipe)
{
    SessionWriter writer = SessionWriter::create(path, key).value();
    for (quint32 step = 1;; ++step) {
        const qint64 seq =
            writer.append({.kind = EventKind::Claim, .texts = {{"text", QString(step % 7 * 9000 + 1, 'x')}}}).value();
        std::ignore = write(pipe, &seq, sizeof seq);
        std::ignore = writer.appendScreen(step, withNoise(plainScreen({64, 64}), {0, 0, 40, 40}, step));
    }
}

} // namespace

class SessionLogTest : public QObject {
    Q_OBJECT

    QString path() const { return m_folder->filePath("session.sqlite"); }
    QString otherPath() const { return m_folder->filePath("other.sqlite"); }
    Database openForWriting() const { return Database::open(path(), Database::Mode::Create).value(); }

    static Result<QList<QJsonObject>> eventsIn(const QString &file)
    {
        QList<QJsonObject> events;
        GB_LET(SessionReader reader, SessionReader::open(file));
        GB_TRY(reader.forEachEvent([&events](const Event &event) { events += event.toJson(); }));
        return events;
    }

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        m_log = finish(SessionLog::create(path())).value();
    }

    void cleanup() { finish(m_log->close()); }

    void textsComeBackWholeAndAreSalted()
    {
        const QString text =
            QString(QChar::ByteOrderMark) + QString("'); DROP TABLE events; -- 测试") + QChar(0) + "end";
        for (int i = 0; i < 2; ++i)
            VERIFY_OK(finish(m_log->append({.kind = EventKind::Claim, .texts = {{"text", text}}})));
        QCOMPARE(eventsIn(path())->first()["text"].toString(), text);
        QCOMPARE(openForWriting().value("SELECT count(DISTINCT hash) FROM texts")->toInt(), 2);
        QCOMPARE(verifySession(path())->problems, QStringList());
    }

    void equalPicturesAreStoredOnce()
    {
        for (int i = 0; i < 20; ++i)
            VERIFY_OK(finish(m_log->append({.kind = EventKind::Result, .png = "same"})));
        QCOMPARE(openForWriting().value("SELECT count(*) FROM pictures")->toInt(), 1);
    }

    void actionWithoutResultHasAnUnknownOutcome()
    {
        const qint64 seq = finish(m_log->append({.kind = EventKind::Action}, {{.kind = EventKind::Verdict}})).value();
        QCOMPARE(eventsIn(path())->at(0)["outcome"].toString(), "unknown");
        QCOMPARE(eventsIn(path())->at(1)["action"].toInteger(), seq);
        VERIFY_OK(finish(m_log->append({.kind = EventKind::Result, .facts = {{"status", "done"}}, .action = seq})));
        QCOMPARE(eventsIn(path())->at(0)["outcome"].toString(), "done");
    }

    void closedSessionIsOneFileAndTakesNoMore()
    {
        finish(m_log->close());
        QCOMPARE(QDir(m_folder->path()).entryList(QDir::Files), QStringList{"session.sqlite"});
        VERIFY_FAILS(finish(m_log->append({.kind = EventKind::named("late")})), "has ended");
    }

    void foreignNewerAndDamagedFilesAreRefused()
    {
        finish(m_log->close());
        VERIFY_OK(openForWriting().execute("DROP TABLE events; CREATE VIEW events AS SELECT 1 AS seq"));
        VERIFY_FAILS(eventsIn(path()), "is damaged");
        VERIFY_OK(openForWriting().execute("PRAGMA user_version = 3"));
        VERIFY_FAILS(eventsIn(path()), "format version 3");
        VERIFY_OK(openForWriting().execute("PRAGMA application_id = 1"));
        VERIFY_FAILS(eventsIn(path()), "not a Glovebox session");
    }

    void storedSessionsStillOpenAndPlay()
    {
        for (int version = 1; version <= sessionFormatVersion; ++version) {
            const QString file = sampleSession(version);
            const auto events = eventsIn(file);
            VERIFY_OK(events);
            QVERIFY(std::ranges::any_of(
                *events, [](const QJsonObject &event) { return event["text"] == "cd && rm -rv sales\n"; }));
            SessionReader reader = SessionReader::open(file).value();
            QCOMPARE(reader.version(), version);
            QCOMPARE(reader.summary()->value("reason").toString(), "removed");
            QCOMPARE(verifySession(file)->stateName(), version == 1 ? "unsigned" : "intact");
            QVERIFY(screensOf(file).size() >= 8);
            const Event result = reader.events({.kind = EventKind::Result, .limit = 4})->back();
            QCOMPARE(reader.screenAt(result.moment())->image, reader.image(result.pictureHash).value());
        }
    }

    void aThousandEqualFramesAreStoredOnce()
    {
        SessionWriter writer = SessionWriter::create(otherPath(), SigningKey::generate().value()).value();
        for (Moment moment = 1; moment <= 1000; ++moment)
            VERIFY_OK(writer.appendScreen(moment, plainScreen({100, 70})));
        QCOMPARE(SessionReader::open(otherPath())->span()->frames, 1);
    }

    void anyScreensUnpackExactly()
    {
        QVERIFY(holds([] {
            FramePacker packer;
            FrameUnpacker unpacker;
            QImage screen;
            const auto upTo = [](int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); };
            for (int step = 0; step < 20; ++step) {
                if (screen.isNull() || upTo(10) == 0)
                    screen = upTo(4) == 0 ? QImage() : plainScreen({1 + upTo(99), 1 + upTo(99)});
                screen = withNoise(screen, {upTo(100), upTo(100), upTo(50), upTo(50)}, step);
                if (const auto frame = packer.pack(screen))
                    RC_ASSERT(unpacker.apply(*frame).has_value());
                RC_ASSERT(unpacker.screen() == screen);
            }
        }));
    }

    void scrollingCostsOnlyWhatIsNew()
    {
        const QImage page = withNoise(plainScreen({640, 520}), {0, 0, 640, 520}, 1);
        FramePacker packer;
        const qsizetype whole = packer.pack(page.copy(0, 0, 640, 480))->tiles.size();
        QCOMPARE_LT(packer.pack(page.copy(0, 21, 640, 480))->tiles.size(), whole / 15);
    }

    void everyMomentCanBeSoughtInAnyOrder()
    {
        SessionWriter writer = SessionWriter::create(otherPath(), SigningKey::generate().value()).value();
        QList<QImage> screens{plainScreen({96, 70})};
        for (int step = 1; step < 200; ++step)
            screens += step == 90 ? QImage()
                                  : withNoise(screens[step == 91 ? 0 : step - 1], {step % 90, step % 60, 9, 9}, step);
        for (int step = 0; step < screens.size(); ++step)
            VERIFY_OK(writer.appendScreen(1000 + 10 * step, screens[step]));
        SessionReader reader = SessionReader::open(otherPath()).value();
        QRandomGenerator random(1);
        for (int round = 0; round < 200; ++round) {
            const int step = random.bounded(199);
            const Shot shot = reader.screenAt(1000 + 10 * step + random.bounded(10)).value();
            QCOMPARE(shot.image, screens[step]);
            QCOMPARE(std::pair(shot.since, *shot.until), std::pair(1000 + 10LL * step, 1010 + 10LL * step));
        }
        QVERIFY(reader.screenAt(999)->image.isNull());
        QCOMPARE(screensOf(otherPath()), screens);
    }

    void screenAtAnActionIsKeptThoughOthersAreSkipped()
    {
        for (QRgb color = 1; color <= 30; ++color)
            m_log->showScreen(plainScreen({64, 64}, color | 0xff000000));
        const auto acting = finish(m_log->append({.kind = EventKind::Action}));
        QTest::qSleep(2);
        m_log->showScreen(plainScreen({64, 64}));
        finish(m_log->close());
        SessionReader reader = SessionReader::open(path()).value();
        QCOMPARE(reader.span()->frames, 3);
        QCOMPARE(reader.screenAt(reader.event(*acting)->moment())->image.pixel(0, 0), 0xff00001e);
    }

    void timesNeverGoBack()
    {
        VERIFY_OK(writeSession(otherPath(), {{.kind = EventKind::named("a"), .time = timestampOf(5000)},
                                             {.kind = EventKind::named("b"), .time = timestampOf(10)},
                                             {.kind = EventKind::named("c"), .time = timestampOf(6000)}}));
        SessionReader reader = SessionReader::open(otherPath()).value();
        QCOMPARE((QList{*reader.seqAt(4999), *reader.seqAt(5000), *reader.seqAt(6000)}), (QList<qint64>{0, 2, 3}));
    }

    void timeGoesOnWhenTheDateIsSetBack()
    {
        SessionClock clock;
        QCOMPARE(clock.read(9'000'000, 1s), 9'000'000);
        QCOMPARE(clock.read(5'400'000, 3s), 9'002'000);
        QCOMPARE(clock.read(5'401'000, 4s), 9'003'000);
        QCOMPARE(clock.read(9'500'000, 5s), 9'500'000);
    }

    void killedWriterLosesNothingThatItAcknowledged()
    {
        const SigningKey key = SigningKey::generate().value();
        // The children must not inherit an open database.
        finish(m_log->close());
        for (int round = 0; round < 12; ++round) {
            const QString file = m_folder->filePath(QString::number(round));
            std::array<int, 2> ends{};
            QCOMPARE(pipe(ends.data()), 0);
            const pid_t child = fork();
            QVERIFY(child >= 0);
            if (child == 0)
                writeUntilKilled(file, key, ends[1]);
            close(ends[1]);
            qint64 acknowledged = 0;
            for (bool isAlive = true; read(ends[0], &acknowledged, sizeof acknowledged) > 0;) {
                if (acknowledged > 15LL * round && std::exchange(isAlive, false)) {
                    usleep(170 * round);
                    kill(child, SIGKILL);
                }
            }
            close(ends[0]);
            waitpid(child, nullptr, 0);
            const Verification found = verifySession(file).value();
            QCOMPARE(found.problems, QStringList());
            QCOMPARE(found.stateName(), "unfinished");
            QVERIFY(acknowledged > 0 && found.head.count >= acknowledged);
        }
    }

    void fullDiskRefusesWritesUntilThereIsRoom()
    {
        QStringList troubles;
        m_log->onTrouble([&troubles](const Error &error) { troubles += error.message; });
        m_log->showScreen(plainScreen({300, 300}));
        QTRY_COMPARE_WITH_TIMEOUT(SessionReader::open(path())->span()->frames, 1, 60'000);
        const QImage noisy = withNoise(plainScreen({300, 300}), {0, 0, 300, 300}, 1);
        {
            rlimit before{};
            getrlimit(RLIMIT_FSIZE, &before);
            signal(SIGXFSZ, SIG_IGN);
            const rlimit small{150 * KiB, before.rlim_max};
            setrlimit(RLIMIT_FSIZE, &small);
            const auto restore = qScopeGuard([&before] { setrlimit(RLIMIT_FSIZE, &before); });
            m_log->showScreen(noisy);
            std::ignore = QTest::qWaitFor([&troubles] { return !troubles.isEmpty(); }, 30'000);
            std::ignore = finish(m_log->append({.kind = EventKind::named("lost"), .png = QByteArray(MiB, 'x')}));
        }
        QCOMPARE(troubles.filter("cannot be written").size(), 2);
        QCOMPARE(finish(m_log->append({.kind = EventKind::named("kept")})).value_or(0), 1);
        const QImage later = withNoise(noisy, {0, 0, 5, 5}, 2);
        m_log->showScreen(later);
        finish(m_log->close());
        QCOMPARE(verifySession(path())->stateName(), "intact");
        QCOMPARE(screensOf(path()), (QList{plainScreen({300, 300}), later}));
    }

    void capStopsTheAgentButNotTheEnding()
    {
        const auto cap = [](qint64 size) { return size < 100 * KiB ? Result<>() : failure("It is full."); };
        const auto log = finish(SessionLog::create(otherPath(), {}, cap)).value();
        VERIFY_OK(finish(log->append({.kind = EventKind::Action, .png = QByteArray(100 * KiB, 'x')})));
        VERIFY_FAILS(finish(log->append({.kind = EventKind::Action})), "It is full.");
        for (const char *kind : {"result", "decision", "control", "session.ended"})
            VERIFY_OK(finish(log->append({.kind = EventKind::named(kind)})));
        finish(log->close());
    }

private:
    std::unique_ptr<QTemporaryDir> m_folder;
    std::shared_ptr<SessionLog> m_log;
};

QTEST_GUILESS_MAIN(SessionLogTest)
#include "SessionLogTest.moc"
