#include "record/SessionLog.h"
#include "base/Units.h"
#include "record/Pictures.h"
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

    void aPictureOfTheScreenGivesWayToItsFrame()
    {
        const QImage first = withNoise(plainScreen({200, 100}), {0, 0, 200, 100}, 1);
        const QImage second = withNoise(first, {5, 5, 1, 1}, 2);
        const QImage neverShown = withNoise(first, {6, 6, 1, 1}, 3);
        const QList<std::pair<QImage, QImage>> shownAndGiven{
            {first, first}, {second, neverShown}, {second, second}, {first, first}};
        for (const auto &[shown, given] : shownAndGiven) {
            m_log->showScreen(shown);
            VERIFY_OK(finish(m_log->append({.kind = EventKind::Result, .png = pngOfScreen(given)})));
        }
        finish(m_log->close());
        QCOMPARE(openForWriting().row("SELECT count(png), count(frame) FROM pictures").value(), (QVariantList{1, 2}));
        QCOMPARE(openForWriting().value("PRAGMA freelist_count")->toInt(), 0);
        QCOMPARE(verifySession(path())->stateName(), "intact");
        SessionReader reader = SessionReader::open(path()).value();
        QCOMPARE(reader.span()->frames, 3);
        for (qsizetype index = 0; index < shownAndGiven.size(); ++index) {
            const QImage given = shownAndGiven[index].second;
            const QString hash = reader.event(index + 1)->pictureHash;
            QCOMPARE(hash, hexDigest({pngOfScreen(given)}));
            QCOMPARE(reader.image(hash).value(), given);
            QCOMPARE(decodePicture(reader.picture(hash).value()).value(), given);
        }
    }

    void noOtherFrameCanStandInForAPicture_data()
    {
        QTest::addColumn<QString>("change");
        QTest::newRow("another frame") << "frame = frame + 1";
        QTest::newRow("no frame") << "frame = 9999";
        QTest::newRow("unsigned") << "signature = NULL";
        QTest::newRow("another's frame") << "(frame, signature) = (SELECT max(frame), signature FROM pictures)";
        QTest::newRow("a picture beside it") << "png = x'00'";
    }

    void noOtherFrameCanStandInForAPicture()
    {
        QFETCH(QString, change);
        QVERIFY(QFile::copy(sampleSession(3), otherPath()));
        VERIFY_OK(editDatabase(otherPath(), formatted("UPDATE pictures SET %1 WHERE rowid = 1", change)));
        QCOMPARE(verifySession(otherPath())->problems, QStringList{"The picture of event 5 was changed or removed."});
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
        VERIFY_OK(openForWriting().execute("PRAGMA user_version = 4"));
        VERIFY_FAILS(eventsIn(path()), "format version 4");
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

    /// The newer sample holds the older one's screens, and then a scrolled one and a shaded one.
    void storedStripsShowWhatStoredTilesDo()
    {
        const QList<QImage> tiles = screensOf(sampleSession(2));
        const QList<QImage> strips = screensOf(sampleSession(3));
        QCOMPARE(strips.size(), tiles.size() + 2);
        QVERIFY(std::ranges::equal(tiles, strips.first(tiles.size()), areSameScreens));
        QCOMPARE(strips[tiles.size()], tiles.last().copy(tiles.last().rect().translated(0, 37)));
        QCOMPARE(strips.last().pixel(50, 20), qRgb(50, 70, 40));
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
                if (!screen.isNull() && upTo(3) == 0)
                    screen = screen.copy(screen.rect().translated(0, upTo(20) - 10));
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

    void whatWasSeenBeforeCostsLittleAnywhere()
    {
        const auto withIconAt = [](QPoint corner) {
            return withNoise(plainScreen({200, 200}), {corner, QSize(60, 60)}, 1);
        };
        FramePacker packer;
        const qsizetype whole = packer.pack(withIconAt({10, 10}))->tiles.size();
        QCOMPARE_LT(packer.pack(withIconAt({113, 77}))->tiles.size(), whole / 10);
    }

    void aPhotographIsTiledAndWhatFollowsIsNot()
    {
        const QImage photograph = withNoise(plainScreen({640, 520}), {0, 0, 640, 520}, 1);
        FramePacker packer;
        FrameUnpacker unpacker;
        QList<bool> areStrips;
        for (const QImage &screen : {photograph, withNoise(photograph, {9, 9, 5, 5}, 2), plainScreen({64, 64})}) {
            const PackedFrame frame = packer.pack(screen).value();
            areStrips += frame.tiles.startsWith('S');
            VERIFY_OK(unpacker.apply(frame));
            QCOMPARE(unpacker.screen(), screen);
        }
        QCOMPARE(areStrips, (QList{false, true, true}));
    }

    void aFilmIsTiledUntilItStops()
    {
        FramePacker packer;
        FrameUnpacker unpacker;
        QByteArray kinds;
        QImage screen = plainScreen({500, 400});
        for (quint32 step = 0; step < 5; ++step) {
            screen = withNoise(screen, step < 4 ? screen.rect() : QRect(0, 0, 9, 9), step);
            const PackedFrame frame = packer.pack(screen).value();
            kinds += frame.tiles.startsWith('S') ? 'S' : 'T';
            VERIFY_OK(unpacker.apply(frame));
            QCOMPARE(unpacker.screen(), screen);
        }
        QCOMPARE(kinds, "SSTTS");
    }

    void theUnusedByteOfAPixelDoesNotCount()
    {
        const QImage screen = withNoise(plainScreen({50, 50}), {0, 0, 30, 30}, 1);
        QImage unset = screen;
        for (int y = 0; y < unset.height(); y += 2)
            reinterpret_cast<QRgb *>(unset.scanLine(y))[y] &= 0xffffff;
        QCOMPARE(FramePacker().pack(unset)->tiles, FramePacker().pack(screen)->tiles);
    }

    void stripsMustEndWithTheirScreenAndWithinTheirWork()
    {
        const QImage screen = withNoise(plainScreen({50, 50}), {0, 0, 30, 30}, 1);
        const QByteArray whole = FramePacker().pack(screen)->tiles;
        for (const QByteArray &bytes : {whole.first(1), whole.first(3), whole.chopped(1), whole + 'x'})
            VERIFY_FAILS(FrameUnpacker().apply({true, screen.size(), bytes}), "do not unpack to their size");
        VERIFY_FAILS(FrameUnpacker().apply({false, screen.size(), whole}), "no key frame");
        VERIFY_FAILS(FrameUnpacker().apply({true, {60000, 60000}, whole}), "claims 60000x60000 pixels");

        const QImage busy = withNoise(plainScreen({1000, 900}), {0, 0, 1000, 900}, 1);
        const QByteArray endless = StripCoder().encode({}, busy, std::numeric_limits<qint64>::max()).value();
        VERIFY_FAILS(FrameUnpacker().apply({true, busy.size(), 'S' + endless}), "too much work");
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
