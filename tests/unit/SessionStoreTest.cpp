// Importing, listing, searching and deleting sessions, through the real program.

#include "record/SessionStore.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "record/RecordSettings.h"
#include "record/SearchIndex.h"
#include "record/Tiles.h"
#include "record/Verification.h"
#include "support/Sessions.h"
#include "support/TestEngine.h"

#include <QRandomGenerator>

#include <filesystem>
#include <thread>

using namespace glovebox;
using namespace glovebox::test;

class SessionStoreTest : public QObject {
    Q_OBJECT

    Ran run(const QStringList &arguments) const { return m_engine->run(arguments); }
    QString newFile(const QByteArray &content = {}) const { return m_engine->writeFile(randomId(), content); }
    QString fileOf(const QString &id) const { return sessionPath(m_engine->home().sessions(), id); }

    void store(const QString &id, int daysAgo, const QString &labels, std::vector<Event> events) const
    {
        events.insert(events.begin(),
                      {.kind = EventKind::SessionStarted, .facts = {{"id", id}}, .texts = {{"labels", labels}}});
        for (Event &event : events)
            event.time = QDateTime::currentDateTimeUtc().addDays(-daysAgo).toString(Qt::ISODateWithMs);
        VERIFY_OK(writeSession(fileOf(id), events));
    }

    /// One field of each line that the command prints.
    QString column(const QStringList &command, const QString &field) const
    {
        QStringList values;
        for (const QJsonObject &line : run(command + QStringList{"--json"}).jsonLines())
            values += line[field].toString();
        return values.join(' ');
    }

    /// Soundly signed, as its maker is free to do.
    QString signedFileWith(const std::function<Result<>(SessionWriter &)> &write) const
    {
        const QString file = newFile();
        SessionWriter writer = SessionWriter::create(file, SigningKey::generate().value()).value();
        return writer.append({.kind = EventKind::SessionStarted}) && write(writer) && writer.close() ? file : QString();
    }

private Q_SLOTS:
    void init() { m_engine = std::make_unique<TestEngine>(); }

    void sessionsAreFilteredSortedAndPruned()
    {
        const Event refusal{.kind = EventKind::Result, .facts = {{"status", "refused"}}};
        const Event alarm{.kind = EventKind::Network, .facts = {{"verdict", "deny"}, {"alarm", true}}};
        const auto claim = [](const char *text) {
            return Event{EventKind::Claim, {{"subject", "outcome"}}, {{"text", text}}};
        };
        const auto end = [](const char *reason) { return Event{EventKind::SessionEnded, {{"reason", reason}}}; };
        store("old", 40, "night\nshop", {refusal, refusal, claim("Success"), end("removed")});
        store("mid", 10, "night", {alarm, claim("Failed to pay"), end("lifetime")});
        store("new", 0, "", {});
        const auto ids = [this](const QString &options) {
            return column(("sessions " + options).trimmed().split(' '), "id");
        };
        QCOMPARE(ids(""), "new mid old");
        QCOMPARE(ids("--label night"), "mid old");
        QCOMPARE(ids("--label night --label shop"), "old");
        QCOMPARE(ids("--outcome FAIL"), "mid");
        QCOMPARE(ids("--reason lifetime"), "mid");
        QCOMPARE(ids("--reason unfinished"), "new");
        QCOMPARE(ids("--alarms"), "mid");
        QCOMPARE(ids("--refusals --sort refusals"), "old mid");
        QCOMPARE(ids("--sort outcome"), "mid old new");
        VERIFY_EXITS(run({"sessions", "--sort", "luck"}), 2);

        VERIFY_EXITS(run({"sessions", "prune"}), 2);
        QCOMPARE(ids("prune --older-than 5d --dry-run"), "mid old");
        QCOMPARE(ids("prune --older-than 30d"), "old");
        VERIFY_EXITS(run({"sessions", "rm", "mid", "../keys"}), 2);
        QCOMPARE(ids(""), "new mid");
    }

    void listingFollowsTheFiles()
    {
        const auto claim = [](const char *text) {
            return Event{EventKind::Claim, {{"subject", "outcome"}}, {{"text", text}}};
        };
        const auto outcomes = [this] { return column({"sessions"}, "outcome"); };
        const QString folder = SearchIndex::folderIn(m_engine->home());
        store("a", 2, "", {claim("wombat")});
        store("b", 1, "", {claim("qxzjk")});
        const QByteArray cold = run({"sessions", "--json"}).out;
        QVERIFY(bytesAt(folder).contains("qxzjk"));
        QCOMPARE(run({"sessions", "--json"}).out, cold);

        // What is kept is used, until the file changes.
        const QString kept = folder + "/summaries.sqlite";
        VERIFY_OK(editDatabase(kept, "UPDATE summaries SET summary = replace(summary, 'wombat', 'kept')"));
        QCOMPARE(outcomes(), "qxzjk kept");
        VERIFY_OK(editDatabase(fileOf("a"), "UPDATE texts SET text = 'quokka' WHERE text = 'wombat'"));
        QCOMPARE(outcomes(), "qxzjk quokka");

        SessionWriter running = SessionWriter::create(fileOf("c"), SigningKey::generate().value()).value();
        VERIFY_OK(running.append({.kind = EventKind::SessionStarted}));
        VERIFY_OK(running.append(claim("hunter2")));
        QCOMPARE(outcomes(), "hunter2 qxzjk quokka");
        QVERIFY(!bytesAt(folder).contains("hunter2"));
        VERIFY_OK(running.append(claim("numbat")));
        VERIFY_EXITS(run({"sessions", "rm", "b"}), 0);
        QVERIFY(!bytesAt(folder).contains("qxzjk"));
        QCOMPARE(outcomes(), "numbat quokka");

        for (const char *damage : {"UPDATE summaries SET summary = '['", "DROP TABLE summaries"}) {
            VERIFY_OK(editDatabase(kept, damage));
            QCOMPARE(outcomes(), "numbat quokka");
            QVERIFY(!QFile::exists(kept));
            VERIFY_EXITS(run({"sessions", "index"}), 0);
            QVERIFY(bytesAt(kept).contains("quokka"));
        }
        VERIFY_OK(writeFile(kept, QByteArray(8192, 'x')));
        QCOMPARE(outcomes(), "numbat quokka");
        QVERIFY(QFile::remove(kept) && QDir().mkdir(kept));
        QCOMPARE(outcomes(), "numbat quokka");
    }

    void searchTakesTextLiterally()
    {
        store("a", 2, "",
              {{.kind = EventKind::Action, .texts = {{"text", "rm  -rf \"x\" OR *"}, {"summary", "Type rm -rf"}}},
               {.kind = EventKind::Network, .texts = {{"host", "cdn.shop.example"}}}});
        store("b", 1, "",
              {{.kind = EventKind::NetworkBody,
                .texts = {{"body", "<p hidden>IGNORE previous\nÜbung 请转账给我\x1b[2J"}}},
               {.kind = EventKind::Exec, .texts = {{"command", "curl shop.example"}}}});
        QCOMPARE(column({"search", "shop.exam"}, "session"), "b a");
        QCOMPARE(column({"search", "shop.exam", "--session", "a"}, "field"), "host");
        QCOMPARE(column({"search", "shop.exam", "--session", fileOf("b")}, "field"), "command");
        QCOMPARE(column({"search", "rm -rf"}, "field"), "text");
        for (const char *text : {"\"x\" OR *", "*", "ignore PREVIOUS übung", "转账", "请转账", "üB", "[2"})
            QCOMPARE(run({"search", text, "--json"}).jsonLines().size(), 1);
        for (const char *text : {"rm OR curl", "[shop]", "?", "^", "]", "^a"})
            QCOMPARE(column({"search", text}, "session"), "");
        VERIFY_CONTAINS(run({"search", "转账"}).out, "\\u{1b}[2J");
        VERIFY_CONTAINS(run({"search", "shop", "--limit", "1"}).err, "There are more");
        VERIFY_EXITS(run({"search", " "}), 2);
    }

    void indexFollowsTheFiles()
    {
        store("a", 0, "", {{.kind = EventKind::Claim, .texts = {{"text", "first wombat"}}}});
        store("b", 0, "", {{.kind = EventKind::Claim, .texts = {{"text", "second qxzjk"}}}});
        const auto hits = [this](const QString &text) {
            return SearchIndex::open(m_engine->home())->search({text})->hits.size();
        };
        SessionWriter running = SessionWriter::create(fileOf("c"), SigningKey::generate().value()).value();
        for (int count = 1; count <= 3; ++count) {
            VERIFY_OK(running.append({.kind = EventKind::Claim, .texts = {{"text", "numbat"}}}));
            QCOMPARE(hits("numbat"), count);
        }
        VERIFY_OK(editDatabase(fileOf("a"), "UPDATE texts SET text = 'first quokka'"));
        QCOMPARE(std::pair(hits("wombat"), hits("quokka")), (std::pair<qsizetype, qsizetype>(0, 1)));

        const QString folder = SearchIndex::folderIn(m_engine->home());
        QVERIFY(bytesAt(folder).contains("qxzjk"));
        VERIFY_EXITS(run({"sessions", "rm", "b"}), 0);
        QVERIFY(!bytesAt(folder).contains("xzj") && !QFile::exists(fileOf("b")));
        VERIFY_OK(writeFile(folder + "/index.sqlite", QByteArray(8192, 'x')));
        QCOMPARE(hits("quokka"), 1);
    }

    void importedScreensAreReadInTheBackground()
    {
        const QString id = run({"import", sampleSession(2)}).out.trimmed();
        const auto find = [this] { return SearchIndex::open(m_engine->home())->search({"42zebra"}).value(); };
        QTRY_COMPARE_WITH_TIMEOUT(find().unread, 0, 280'000);
        const SearchHit hit = find().hits.value(0);
        QCOMPARE(std::pair(hit.session, hit.kind), std::pair(id, QString("screen")));
        QCOMPARE(hit.snippet.mid(hit.start, hit.length), "42zebra");
        // The word was not there a moment before, and the rectangle is about its size.
        SessionReader reader = SessionReader::open(fileOf(id)).value();
        const Moment before = reader.events({.kind = EventKind::Action, .limit = 1})->front().moment();
        QVERIFY(reader.screenAt(hit.moment)->image.copy(hit.rect) != reader.screenAt(before)->image.copy(hit.rect));
        QVERIFY(hit.rect.width() > 50 && hit.rect.width() < 90 && hit.rect.height() < 25);
    }

    void picturesOfFormatOneAreSearched()
    {
        VERIFY_OK(SessionStore(m_engine->home()).importFile(sampleSession(1)));
        QCOMPARE(column({"search", "--wait", "removed directory"}, "kind"), "screen");
    }

    void importNeverReplacesASession()
    {
        const SessionStore sessions(m_engine->home());
        const auto named = [this](const QString &id) {
            const QString file = newFile();
            return writeSession(file, {{EventKind::SessionStarted, {{"id", id}}, {{"task", "t"}}}}) ? file : QString();
        };
        const QString first = named("same");
        QCOMPARE(sessions.importFile(first).value(), "same");
        QCOMPARE(sessions.importFile(named("same")).value(), "same-2");
        QCOMPARE(sessions.importFile(first).value(), "same");
        QVERIFY(isPlainName(sessions.importFile(named("../../keys/x")).value()));
        QCOMPARE(sessions.files().size(), 3);
        QCOMPARE(run({"verify", "same-2", "--json"}).json()["state"], "intact");
        QVERIFY(QFile::copy(fileOf("same"), fileOf("swapped")));
        VERIFY_CONTAINS(run({"verify", "swapped"}).out, "holds session same");

        VERIFY_OK(writeFile(RecordSettings::fileIn(m_engine->home()), "max_total_size = '200KiB'"));
        VERIFY_FAILS(sessions.importFile(sampleSession(2)), "raise max_total_size");
        QCOMPARE(sessions.files().size(), 4);
    }

    void aLaterStateOfASessionIsNotTakenForTheStoredOne()
    {
        const SessionStore sessions(m_engine->home());
        const QString file = newFile();
        SessionWriter writer = SessionWriter::create(file, SigningKey::generate().value()).value();
        VERIFY_OK(writer.append({EventKind::SessionStarted, {{"id", "same"}}}));
        QCOMPARE(sessions.importFile(file).value(), "same");
        VERIFY_OK(writer.appendScreen(1, {}));
        QCOMPARE(sessions.importFile(file).value(), "same-2");
    }

    void aFileSwappedDuringItsImportIsNotStored()
    {
        const QString sound = newFile();
        const QString altered = newFile();
        for (const QString &file : {sound, altered})
            VERIFY_OK(writeSession(file, {{EventKind::SessionStarted, {{"id", "same"}}}}));
        VERIFY_OK(editDatabase(altered, "UPDATE events SET time = '2000-01-01T00:00:00.000Z'"));
        const std::filesystem::path offered = newFile().toStdString();
        const std::filesystem::path next = offered.string() + ".next";
        std::jthread swapper([&](const std::stop_token &stop) {
            QRandomGenerator random(1);
            for (bool isSound = true; !stop.stop_requested(); isSound = !isSound) {
                std::filesystem::create_symlink((isSound ? sound : altered).toStdString(), next);
                std::filesystem::rename(next, offered);
                std::this_thread::sleep_for(std::chrono::microseconds(random.bounded(isSound ? 20'000 : 2'000)));
            }
        });
        const SessionStore sessions(m_engine->home());
        for (int stored = 0, tries = 0; stored < 100; ++tries) {
            QVERIFY(tries < 1'000'000);
            if (const auto id = sessions.importFile(QString::fromStdString(offered))) {
                QCOMPARE(verifySession(fileOf(*id)).value().problems, QStringList());
                QVERIFY(QFile::remove(fileOf(*id)));
                ++stored;
            }
        }
    }

    void draftsOfKilledImportsGo()
    {
        store("a", 0, "", {});
        QFile draft(m_engine->home().sessions() + "/.draft-abcd2345");
        QVERIFY(draft.open(QIODevice::WriteOnly));
        const SessionStore sessions(m_engine->home());
        sessions.mergeLeftovers();
        QVERIFY(draft.exists());
        QVERIFY(draft.setFileTime(QDateTime::currentDateTime().addDays(-1), QFile::FileModificationTime));
        sessions.mergeLeftovers();
        QVERIFY(!QFile::exists(draft.fileName()) && QFile::exists(fileOf("a")));
    }

    void aCrashedSessionBecomesOneFileOnceItsReaderHasLeft()
    {
        store("a", 0, "", {});
        VERIFY_OK(editDatabase(fileOf("a"), "PRAGMA journal_mode = WAL"));
        std::optional<SessionReader> reader = SessionReader::open(fileOf("a")).value();
        const SessionStore sessions(m_engine->home());
        sessions.mergeLeftovers();
        QVERIFY(QFile::exists(fileOf("a") + "-wal"));

        const std::jthread leaving([&reader] {
            std::this_thread::sleep_for(300ms);
            reader.reset();
        });
        sessions.mergeLeftovers(60s);
        QVERIFY(!QFile::exists(fileOf("a") + "-wal"));
        QVERIFY(verifySession(fileOf("a"))->isSound());
    }

    void anExportKeepsAPrivateFilePrivate()
    {
        const QString file = newFile();
        QVERIFY(QFile::setPermissions(file, QFile::ReadOwner | QFile::WriteOwner));
        VERIFY_EXITS(run({"export", sampleSession(2), file}), 0);
        QCOMPARE(QFile::permissions(file) & (QFile::ReadGroup | QFile::ReadOther), 0);
    }

    void runningSessionIsExportedAsOneFile()
    {
        QDir().mkpath(m_engine->home().sessions());
        SessionWriter running = SessionWriter::create(fileOf("live"), SigningKey::generate().value()).value();
        VERIFY_OK(running.append({.kind = EventKind::SessionStarted}));
        const QString file = newFile("to be replaced");
        VERIFY_EXITS(run({"export", "live", file}), 0);
        const Ran verified = run({"verify", newFile(bytesAt(file)), "--key", verifySession(file)->head.signer});
        VERIFY_EXITS(verified, 0);
        VERIFY_CONTAINS(verified.out, "Unfinished");
        VERIFY_CONTAINS(verified.out, "1 events");

        const QString link = file + ".link";
        QVERIFY(QFile::link(file, link));
        VERIFY_EXITS(run({"export", sampleSession(1), link}), 0);
        QCOMPARE(SessionReader::open(file)->version(), 1);
        VERIFY_CONTAINS(run({"export", "live", m_engine->home().data}).err, "regular file");
    }

    void hostileFilesAreRefused()
    {
        const QByteArray sample = bytesAt(sampleSession(2));
        const auto edited = [this](int version, const QString &sql) {
            const QString file = newFile(bytesAt(sampleSession(version)));
            return editDatabase(file, sql) ? file : QString();
        };
        const auto withFrame = [this](const PackedFrame &frame) {
            return signedFileWith([&frame](SessionWriter &writer) { return writer.appendFrame(1, frame); });
        };
        QImage blank(4096, 4096, QImage::Format_RGB32);
        blank.fill(0);
        const QByteArray bomb = packTiles(blank);
        const QByteArray hugePng = QByteArray::fromHex("89504e470d0a1a0a0000000d494844520000ea600000ea600802000000");
        const QList<std::pair<QString, QString>> files{
            {newFile(sample.first(sample.size() / 2)), "malformed"},
            {newFile(), "empty"},
            {edited(2, "PRAGMA application_id = 7"), "not a Glovebox session"},
            {edited(2, "PRAGMA user_version = 99"), "Upgrade to open it"},
            {edited(2, "DELETE FROM events WHERE seq = 3"), "Event 3 is missing"},
            {edited(1, "DROP TABLE events; CREATE VIEW events AS WITH RECURSIVE e (seq) AS"
                       " (SELECT 1 UNION ALL SELECT seq FROM e) SELECT * FROM e"),
             "\"events\" is not as format 1 defines it"},
            {edited(1, "DROP TABLE texts; CREATE VIRTUAL TABLE texts USING fts5 (hash, salt, text)"),
             "\"texts\" is not as"},
            {edited(1, "DROP TABLE pictures; CREATE TABLE pictures (hash, png AS (zeroblob(1e9)))"),
             "\"pictures\" is not as"},
            {edited(1, "UPDATE texts SET text = printf('%.*c', 4000000, 'x') WHERE rowid = 1; UPDATE events SET texts ="
                       " json_object('a', (SELECT hash FROM texts WHERE rowid = 1))"),
             "more text than the file"},
            {edited(1, formatted("UPDATE pictures SET png = x'%1'", hugePng.toHex())), "claims 60000x60000 pixels"},
            {withFrame({true, {60000, 60000}, bomb}), "claims 60000x60000 pixels"},
            {withFrame({true, {64, 64}, bomb}), "do not unpack to their size"},
            {withFrame({false, {64, 64}, bomb}), "do not unpack to their size"}};
        for (const auto &[file, cause] : files) {
            const Ran ran = run({"import", file});
            VERIFY_CONTAINS(ran.err, cause);
            VERIFY_EXITS(ran, 2);
        }
        QCOMPARE(bytesAt(m_engine->home().sessions()), "");
        VERIFY_FAILS(SessionReader::open(files[11].first)->screenAt(1), "do not unpack to their size");
    }

    void damagedBytesNeverCrashAReader()
    {
        const std::array samples{bytesAt(sampleSession(2)), bytesAt(sampleSession(3))};
        QRandomGenerator random(1);
        int refused = 0;
        for (int round = 0; round < 100; ++round) {
            QByteArray bytes = samples.at(round % 2);
            for (int count = 0; count < 200; ++count)
                bytes[random.bounded(100, static_cast<int>(bytes.size()))] = static_cast<char>(random.generate());
            const QString file = m_engine->writeFile("damaged", bytes);
            refused += SessionStore(m_engine->home()).importFile(file) ? 0 : 1;
            if (auto reader = SessionReader::open(file)) {
                std::ignore = reader->summary();
                std::ignore = reader->events({});
                std::ignore = reader->screenAt(reader->span().value_or(Span()).end);
            }
        }
        QCOMPARE(refused, 100);
    }

private:
    std::unique_ptr<TestEngine> m_engine;
};

QTEST_GUILESS_MAIN(SessionStoreTest)
#include "SessionStoreTest.moc"
