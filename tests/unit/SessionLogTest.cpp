#include "record/SessionLog.h"
#include "record/SessionReader.h"
#include "support/Check.h"

#include <QDir>
#include <QTemporaryDir>

using namespace glovebox;
using namespace glovebox::test;

class SessionLogTest : public QObject {
    Q_OBJECT

    QString path() const { return m_folder->filePath("session.sqlite"); }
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

    void textsComeBackWholeAndAreSalted()
    {
        const QString text = QString("'); DROP TABLE events; -- 测试") + QChar(0) + "end";
        for (int i = 0; i < 2; ++i)
            VERIFY_OK(finish(m_log->append({.kind = "claim", .texts = {{"text", text}}})));
        QCOMPARE(eventsIn(path())->first()["text"].toString(), text);
        QCOMPARE(openForWriting().value("SELECT count(DISTINCT hash) FROM texts")->toInt(), 2);
    }

    void equalPicturesAreStoredOnce()
    {
        for (int i = 0; i < 20; ++i)
            VERIFY_OK(finish(m_log->append({.kind = "result", .png = "same"})));
        QCOMPARE(openForWriting().value("SELECT count(*) FROM pictures")->toInt(), 1);
    }

    void actionWithoutResultHasAnUnknownOutcome()
    {
        const qint64 seq = finish(m_log->append({.kind = "action"}, {{.kind = "verdict"}})).value();
        QCOMPARE(eventsIn(path())->at(0)["outcome"].toString(), "unknown");
        QCOMPARE(eventsIn(path())->at(1)["action"].toInteger(), seq);
        VERIFY_OK(finish(m_log->append({.kind = "result", .facts = {{"status", "done"}}, .action = seq})));
        QCOMPARE(eventsIn(path())->at(0)["outcome"].toString(), "done");
    }

    void closedSessionIsOneFileAndTakesNoMore()
    {
        finish(m_log->close());
        QCOMPARE(QDir(m_folder->path()).entryList(QDir::Files), QStringList{"session.sqlite"});
        VERIFY_FAILS(finish(m_log->append({.kind = "late"})), "has ended");
    }

    void foreignNewerAndDamagedFilesAreRefused()
    {
        finish(m_log->close());
        VERIFY_OK(openForWriting().execute("DROP TABLE events; CREATE VIEW events AS SELECT 1 AS seq"));
        VERIFY_FAILS(eventsIn(path()), "is damaged");
        VERIFY_OK(openForWriting().execute("PRAGMA user_version = 2"));
        VERIFY_FAILS(eventsIn(path()), "format version 2");
        VERIFY_OK(openForWriting().execute("PRAGMA application_id = 1"));
        VERIFY_FAILS(eventsIn(path()), "not a Glovebox session");
    }

    /// The demo's session, as the release that introduced each format wrote it.
    void storedSessionsStillOpen()
    {
        for (int version = 1; version <= sessionFormatVersion; ++version) {
            const QString file = formatted(GLOVEBOX_SOURCE_DIR "/tests/unit/expected/session-v%1.sqlite", version);
            const auto events = eventsIn(file);
            VERIFY_OK(events);
            QVERIFY(std::ranges::any_of(
                *events, [](const QJsonObject &event) { return event["text"] == "cd && rm -rv sales\n"; }));
            QCOMPARE(SessionReader::open(file)->summary()->value("reason").toString(), "removed");
        }
    }

private:
    std::unique_ptr<QTemporaryDir> m_folder;
    std::shared_ptr<SessionLog> m_log;
};

QTEST_GUILESS_MAIN(SessionLogTest)
#include "SessionLogTest.moc"
