// verify, key and redact, through the real program.

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "ocr/TextReader.h"
#include "record/SecretText.h"
#include "record/Verification.h"
#include "support/Sessions.h"
#include "support/TestEngine.h"

#include <QBuffer>

using namespace glovebox;
using namespace glovebox::test;

class EvidenceTest : public QObject {
    Q_OBJECT

    /// Typed in the sample of format 2 over three calls, and then echoed.
    static constexpr auto pin = "482793";

    QString newFile() const { return m_engine.writeFile(randomId(), {}); }
    QString copyOfSample() const { return m_engine.writeFile(randomId(), bytesAt(sampleSession(2))); }

    /// All that can be read in a session's frames and pictures.
    QString textOnScreens(const QString &path) const
    {
        SessionReader reader = SessionReader::open(path).value();
        QList<QImage> images = screensOf(path);
        const std::vector<Event> events = reader.events({}).value();
        for (const Event &event : events) {
            if (!event.pictureHash.isEmpty())
                images += reader.image(event.pictureHash).value();
        }
        QString text;
        for (const QImage &image : std::as_const(images))
            text += image.isNull() ? QString() : joinedText(m_reader->words(image)) + '\n';
        return text;
    }

private Q_SLOTS:
    void everyChangeIsFoundAndPlaced_data()
    {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("problem");
        const auto row = [](const char *sql, const char *problem) { QTest::newRow(sql) << sql << problem; };
        row("UPDATE events SET facts = replace(facts, 'allow', 'deny') WHERE seq = 4", "Event 4 was changed");
        row("UPDATE events SET time = '2020-01-01T00:00:00.000Z' WHERE seq = 2", "Event 2 was changed");
        row("UPDATE events SET action = 0 WHERE seq = 3", "Event 3 was changed");
        row("UPDATE events SET kind = CAST(kind AS BLOB) WHERE seq = 3", "Event 3 was changed");
        row("UPDATE events SET picture = NULL WHERE seq = 5", "Event 5 was changed");
        row("DELETE FROM events WHERE seq = 1", "Event 1 is missing");
        row("DELETE FROM events WHERE seq BETWEEN 6 AND 8", "Events 6 to 8 are missing");
        row("DELETE FROM events WHERE seq > 9", "cut off: events 10 to");
        row("DELETE FROM events", "cut off: events 1 to");
        row("UPDATE events SET seq = -seq WHERE seq IN (6, 9); UPDATE events SET seq = 15 + seq WHERE seq < 0",
            "Event 6 was changed or moved");
        row("INSERT INTO events SELECT 900, time, kind, action, facts, texts, picture, chain FROM events LIMIT 1",
            "Event 900 was added");
        row("UPDATE texts SET text = '47' WHERE text = '48'", "The text \"text\" of event 9");
        row("UPDATE texts SET salt = CAST(salt || '4' AS BLOB), text = '8' WHERE text = '48'", "of event 9");
        row("DELETE FROM texts WHERE text = '48'", "of event 9 was changed or removed");
        row("INSERT INTO texts VALUES ('a', x'00', 'planted')", "belongs to no event");
        row("UPDATE pictures SET png = (SELECT png FROM pictures WHERE rowid = 2) WHERE rowid = 1",
            "picture of event 5");
        row("UPDATE frames SET tiles = (SELECT tiles FROM frames WHERE number = 4) WHERE number = 3",
            "Frame 3 was changed");
        row("DELETE FROM frames WHERE number > 2", "cut off: frames 3 to");
        row("DELETE FROM head", "head was removed");
        row("DROP TABLE head", "\"head\" was added, removed or redefined");
        row("UPDATE head SET state = 'open'", "signature does not fit");
        row("DELETE FROM events WHERE seq > 9; UPDATE head SET count = 9, hash = (SELECT chain FROM events WHERE seq = "
            "9)",
            "signature does not fit");
        row("UPDATE head SET signer = '', signature = ''", "signature does not fit");
        row("PRAGMA user_version = 1", "not those of format 1");
        row("CREATE VIRTUAL TABLE search USING fts5 (text)", "\"search\"");
        row("CREATE TRIGGER t AFTER INSERT ON events BEGIN SELECT 1; END", "\"t\"");
        row("CREATE TRIGGER events AFTER INSERT ON events BEGIN SELECT 1; END", "\"events\" was added");
        row("PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'INTEGER NOT', 'INTEGER' ||"
            " char(160) || 'NOT') WHERE name = 'frames'",
            "\"frames\" was added, removed or redefined");
        row("DROP INDEX events_by_action; CREATE INDEX events_by_action ON events (seq); PRAGMA writable_schema = ON;"
            "UPDATE sqlite_schema SET sql = replace(sql, '(seq)', '(action)') WHERE name = 'events_by_action'",
            "The database is damaged");
    }

    void everyChangeIsFoundAndPlaced()
    {
        QFETCH(QString, sql);
        QFETCH(QString, problem);
        const QString file = copyOfSample();
        VERIFY_OK(editDatabase(file, sql));
        const Ran ran = m_engine.run({"verify", file});
        VERIFY_EXITS(ran, 1);
        VERIFY_CONTAINS(ran.out, problem);
    }

    void rowsOfAnotherChainDoNotFitTheHead()
    {
        const QString file = newFile();
        const QString other = newFile();
        VERIFY_OK(writeSession(file, {{.kind = EventKind::named("one")}}));
        VERIFY_OK(writeSession(other, {{.kind = EventKind::named("two")}}));
        VERIFY_OK(editDatabase(
            file, formatted("ATTACH '%1' AS other; REPLACE INTO events SELECT * FROM other.events", other)));
        VERIFY_CONTAINS(verifySession(file)->problems.join(' '), "were rewritten");
    }

    void stoppedVerificationHasNoVerdict()
    {
        const std::atomic_bool stop = true;
        for (const int version : {1, 2}) {
            const auto found = verifySession(sampleSession(version), stop);
            QVERIFY(!found);
            QVERIFY(found.error().kind == ErrorKind::Cancelled);
        }
    }

    void formatOneIsUnsigned()
    {
        const Ran ran = m_engine.run({"verify", sampleSession(1)});
        VERIFY_EXITS(ran, 1);
        VERIFY_CONTAINS(ran.out, "Unsigned: it has format 1");
    }

    void signerIsNamedAndCanBeDemanded()
    {
        const QString file = copyOfSample();
        VERIFY_OK(editDatabase(file, "VACUUM; ANALYZE"));
        const Ran stranger = m_engine.run({"verify", file});
        VERIFY_EXITS(stranger, 1);
        VERIFY_CONTAINS(stranger.out, "glovebox key trust");
        const QJsonObject verdict = m_engine.run({"verify", file, "--json"}).json();
        QCOMPARE(verdict["state"], "intact");
        QCOMPARE(verdict["ok"], false);
        VERIFY_CONTAINS(stranger.out, "an unknown key");
        const QString theirs = verifySession(file)->head.signer;
        const QString ours = m_engine.run({"key"}).out.trimmed();
        QCOMPARE(m_engine.run({"key", "--json"}).json()["key"], ours);
        VERIFY_EXITS(m_engine.run({"verify", file, "--key", ours}), 1);
        VERIFY_EXITS(m_engine.run({"verify", file, "--key", "ed25519:12"}), 2);
        VERIFY_EXITS(m_engine.run({"verify", file, "--key", ""}), 2);
        const QString saved = m_engine.writeFile("key.txt", "\xef\xbb\xbf" + theirs.toUpper().toUtf8() + "\r\n");
        VERIFY_EXITS(m_engine.run({"verify", file, "--key", saved}), 0);
        VERIFY_OK(
            writeFile(m_engine.home().config + "/sessions.toml", formatted("signers.lab = '%1'", theirs).toUtf8()));
        QCOMPARE(m_engine.run({"verify", file, "--json"}).json()["signer_name"], "lab");
        QCOMPARE(QFileInfo(SigningKey::fileIn(m_engine.home())).permissions() & (QFile::ReadGroup | QFile::ReadOther),
                 0);
    }

    void trustedSignerVerifies_data()
    {
        const QByteArray other = "other = '" + SigningKey::generate()->publicKey().toUtf8() + "'";
        QTest::addColumn<QByteArray>("settings");
        QTest::newRow("nothing") << QByteArray();
        QTest::newRow("other settings") << QByteArray("# Mine\r\nmax_total_size = '1GiB'");
        QTest::newRow("table") << "[signers] # Ours\n" + other;
        QTest::newRow("dotted") << "signers." + other;
    }

    void trustedSignerVerifies()
    {
        QFETCH(QByteArray, settings);
        const TestEngine engine;
        const QString file = copyOfSample();
        const QString key = verifySession(file)->head.signer;
        if (!settings.isEmpty())
            VERIFY_OK(writeFile(engine.home().config + "/sessions.toml", settings));
        VERIFY_EXITS(engine.run({"verify", file}), 1);
        VERIFY_EXITS(engine.run({"key", "trust", "a\nb", key}), 2);
        VERIFY_EXITS(engine.run({"key", "trust", "lab", "ed25519:12"}), 2);
        VERIFY_EXITS(engine.run({"key", "trust", "lab", key}), 0);
        VERIFY_EXITS(engine.run({"key", "trust", "lab", SigningKey::generate()->publicKey()}), 2);
        const Ran verified = engine.run({"verify", file});
        VERIFY_EXITS(verified, 0);
        VERIFY_CONTAINS(verified.out, "Signed by lab");
        QVERIFY(readFile(engine.home().config + "/sessions.toml", MiB)->startsWith(settings.left(6)));
    }

    void pinTypedOverThreeCallsIsGone()
    {
        const QString original = textOnScreens(sampleSession(2));
        QVERIFY(original.contains(pin) && original.contains(QRegularExpression("is 4827\\D")));
        const QString copy = newFile();
        VERIFY_EXITS(m_engine.run({"redact", sampleSession(2), copy, "--text", pin}), 0);

        const QString screens = textOnScreens(copy);
        QVERIFY2(!screens.contains(QRegularExpression("48|27|93")), qPrintable(screens));
        QVERIFY(screens.contains("42zebra") && screens.contains("my pin"));
        SessionReader reader = SessionReader::open(copy).value();
        QString texts;
        VERIFY_OK(reader.forEachEvent([&texts](const Event &event) {
            texts += event.kind == EventKind::SessionStarted ? QString() : event.texts.values().join('\n');
        }));
        QVERIFY2(!texts.contains(QRegularExpression("48|27|93")), qPrintable(texts));
        VERIFY_CONTAINS(texts, "rm -rv sales");

        // Only the pictures from before the PIN, and the end of the salted chain, keep their hashes.
        const QByteArray bytes = bytesAt(copy);
        auto before = Database::open(sampleSession(2), Database::Mode::ReadOnly).value();
        VERIFY_OK(before.query("SELECT hash FROM texts UNION SELECT chain FROM frames WHERE number > 1"
                               " UNION SELECT picture FROM events WHERE seq > 9 AND picture NOT NULL"
                               " EXCEPT SELECT chain FROM frames WHERE time < (SELECT time FROM events WHERE seq = 9)",
                               {}, [&bytes](const QVariantList &row) {
                                   return bytes.contains(row[0].toByteArray()) ? failure("A hash remains.")
                                                                               : Result<>();
                               }));
        const Ran verified = m_engine.run({"verify", copy, "--key", m_engine.run({"key"}).out.trimmed()});
        VERIFY_EXITS(verified, 0);
        VERIFY_CONTAINS(verified.out, "Redacted on");
        VERIFY_CONTAINS(verified.out, verifySession(sampleSession(2))->head.signer);
    }

    void secretLeavesCardsBodiesAndHashes()
    {
        const auto key = [](const char *name) {
            return Event{.kind = EventKind::Action,
                         .texts = {{"summary", formatted("Press %1", name)},
                                   {"gestures", toJson(json(formatted("[{'type': 'key', 'keys': ['%1']}]", name)))}}};
        };
        const QString hash = sha256("qz7w").toHex();
        const QString file = newFile();
        VERIFY_OK(writeSession(
            file, {{.kind = EventKind::SessionStarted, .texts = {{"task", "Use QZ7W to log in"}}},
                   key("q"),
                   key("z"),
                   key("x"),
                   key("BackSpace"),
                   key("KP_7"),
                   key("w"),
                   {.kind = EventKind::Result, .action = 7},
                   {.kind = EventKind::Approval,
                    .facts = {{"fingerprint", hash}},
                    .texts = {{"card", R"({"text": "pin \u0071z7w", "n": 5})"}, {"headline", "Type qz7…"}}},
                   {.kind = EventKind::NetworkBody, .texts = {{"body", "keep=this&pin=%71z7w"}}},
                   {.kind = EventKind::Transfer, .texts = {{"files", hash + " 4 pin.txt"}}}}));
        const QString copy = newFile();
        VERIFY_EXITS(m_engine.run({"redact", file, copy, "--text-file", m_engine.writeFile("pins", "qz7w\r\n")}), 0);
        const QString log = m_engine.run({"log", copy, "--json"}).out;
        for (const QString &gone : QStringList{"z7", "Z7", "Press", "keys", hash})
            QVERIFY2(!log.contains(gone), qPrintable(gone));
        VERIFY_CONTAINS(log, "keep=this&pin=[removed]");
        QCOMPARE(parseJson(m_engine.events(copy, "approval")[0]["card"].toString().toUtf8()).value(),
                 json("{'text': 'pin [removed]', 'n': 5}"));
    }

    void pinClickedOnAKeypadIsGone()
    {
        std::vector<Event> events;
        for (const char *digit : {"7", "3", "9"})
            events.push_back(
                {EventKind::Action, {{"type", "click"}, {"points", json("[[5, 6]]")}}, {{"label", digit}}});
        const QString file = newFile();
        const QString copy = newFile();
        VERIFY_OK(writeSession(file, events));
        VERIFY_EXITS(m_engine.run({"redact", file, copy, "--text", "739"}), 0);
        const QByteArray log = m_engine.run({"log", copy, "--json"}).out;
        QVERIFY(log.count("[removed]") == 3 && !log.contains("label") && !log.contains("points"));
    }

    void secretIsKnownInItsDisguises()
    {
        const SecretText secret("Grün & 4111 x");
        const QByteArray bytes = secret.text().toUtf8();
        for (const QString &form :
             QStringList{bytes.toPercentEncoding(), "gr\\u00fcn &amp; 41-11+x", "GRÜN&4111X", bytes.toBase64(),
                         ("a" + bytes).toBase64(), ("ab" + bytes + "c").toBase64()})
            QVERIFY2(!secret.findIn("before " + form).empty(), qPrintable(form));
        QVERIFY(secret.findIn("Grün & 4112 x").empty());
        QCOMPARE(SecretText("105293").findInReading("pin lO5Z9 3 next").size(), 1);
        QCOMPARE(SecretText("105293").findInReading("105293 next").back().length, 6);
        QVERIFY(SecretText("105293").findInReading("107773").empty());
    }

    void secretIsKnownWhateverItsLengthAndGrouping()
    {
        QString longest;
        while (longest.size() < 200)
            longest += QString("请Zü/%1&").arg(longest.size());
        for (const QString &text : {QString("sk-proj-" + sha256("key").toHex().repeated(3)), longest.left(200)}) {
            const SecretText secret(text);
            const QByteArray base64 = text.toUtf8().toBase64();
            QVERIFY(!secret.findIn(text.left(80) + '\n' + text.mid(80)).empty());
            QVERIFY(!secret.findIn(base64).empty());
            QVERIFY(!secret.findIn(base64.left(76) + "\r\n" + base64.mid(76)).empty());
        }
        const SecretText card("4111-1111-1111-1234");
        for (const QString &form : QStringList{"4111111111111234", "4111 1111 1111 1234", "4111%2D1111%2D1111%2D1234",
                                               QChar(0xd800) + QString("4111+1111+1111+1234")})
            QVERIFY2(!card.findIn(form).empty(), qPrintable(form));
    }

    void aRemovedScreenDoesNotComeBack()
    {
        const auto screen = [](QColor color) {
            QImage image(64, 64, QImage::Format_RGB32);
            image.fill(color);
            return image;
        };
        QByteArray card;
        QBuffer buffer(&card);
        QVERIFY(screen(Qt::red).save(&buffer, "PNG"));
        const Moment start = momentOf("2026-03-01T09:00:00Z");
        const auto at = [start](Moment offset) { return timestampOf(start + offset); };
        const QString file = newFile();
        SessionWriter writer = SessionWriter::create(file, SigningKey::generate().value()).value();
        VERIFY_OK(writer.append({.kind = EventKind::SessionStarted, .texts = {{"task", "wombat"}}, .time = at(0)}));
        // Red is to go. Green is too brief to be read.
        for (const auto &[offset, color] :
             {std::pair{0, Qt::white}, {1000, Qt::red}, {3000, Qt::green}, {3300, Qt::blue}})
            VERIFY_OK(writer.appendScreen(start + offset, screen(color)));
        for (const Moment offset : {2000, 9000})
            VERIFY_OK(writer.append(
                {.kind = EventKind::Approval, .texts = {{"card", "{}"}}, .png = card, .time = at(offset)}));
        VERIFY_OK(writer.close());

        const QString copy = newFile();
        VERIFY_EXITS(m_engine.run({"redact", file, copy, "--text", "wombat", "--time", "1..3.1"}), 0);
        QCOMPARE(screensOf(copy), (QList{screen(Qt::white), QImage(), screen(Qt::blue)}));
        const Event laterCard = SessionReader::open(copy)->event(3).value();
        QVERIFY(laterCard.pictureHash.isEmpty() && laterCard.texts.isEmpty());
    }

    void regionAndStretchAreRemoved()
    {
        for (const int version : {1, 2, 3}) {
            SessionReader original = SessionReader::open(sampleSession(version)).value();
            const auto actions = original.events({.kind = EventKind::Action}).value();
            const QString stretch = actions[2].time + ".." + timestampOf(actions[5].moment() - 1);
            const QString copy = newFile();
            VERIFY_EXITS(
                m_engine.run({"redact", sampleSession(version), copy, "--region", "40,50,300,90", "--time", stretch}),
                0);
            QCOMPARE(verifySession(copy)->redactions.at(0)["original_state"], version == 1 ? "unsigned" : "intact");
            SessionReader reader = SessionReader::open(copy).value();
            for (size_t index = 2; index < 5; ++index) {
                QCOMPARE(reader.event(actions[index].seq)->texts.values(), QStringList{"[removed]"});
                QCOMPARE(reader.events({.action = actions[index].seq, .kind = EventKind::Result})->at(0).pictureHash,
                         "");
                QCOMPARE(reader.screenAt(actions[index].moment())->image.isNull(), version > 1);
            }
            QCOMPARE(reader.event(actions[5].seq)->texts["text"], actions[5].texts["text"]);
            const Event last = reader.events({.action = actions[6].seq, .kind = EventKind::Result})->at(0);
            QImage expected = original.screenAt(last.moment())->image;
            for (int y = 50; y < 140; ++y)
                std::fill_n(reinterpret_cast<QRgb *>(expected.scanLine(y)) + 40, 300, 0xff303030);
            QCOMPARE(reader.image(last.pictureHash).value(), expected);
            QCOMPARE(reader.screenAt(last.moment())->image, expected);
        }
    }

    void redactionRefusesWhatWouldMislead()
    {
        const QString file = copyOfSample();
        const QString copy = file + ".copy";
        VERIFY_CONTAINS(m_engine.run({"redact", file, copy, "--text", "never-there"}).err, "no copy was made");
        VERIFY_CONTAINS(m_engine.run({"redact", file, copy, "--time", "2h..3h"}).err, "covers no part");
        VERIFY_CONTAINS(m_engine.run({"redact", file, file, "--time", "0..1"}).err, "the session itself");
        VERIFY_EXITS(m_engine.run({"redact", file, copy}), 2);
        VERIFY_OK(editDatabase(file, "DELETE FROM events WHERE seq = 4"));
        VERIFY_CONTAINS(m_engine.run({"redact", file, copy, "--time", "0..1"}).err, "does not verify");
        QCOMPARE(QFileInfo(file).dir().entryList({"*.copy", ".draft*"}, QDir::Files | QDir::Hidden), QStringList());
    }

private:
    TestEngine m_engine;
    std::shared_ptr<TextReader> m_reader = TextReader::load().value();
};

QTEST_GUILESS_MAIN(EvidenceTest)
#include "EvidenceTest.moc"
