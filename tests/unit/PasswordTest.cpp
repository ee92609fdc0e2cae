// How passwords are recognised, and that a session's files and the index keep nothing of them.

#include "action/Description.h"
#include "base/Json.h"
#include "exchange/RerunPlan.h"
#include "ocr/ScreenReader.h"
#include "passwords/CommandPasswords.h"
#include "passwords/PasswordWatch.h"
#include "policy/Probes.h"
#include "policy/actions/ActionIntents.h"
#include "record/Redaction.h"
#include "record/ScreenIndexer.h"
#include "record/SessionLog.h"
#include "record/Verification.h"
#include "support/Check.h"
#include "support/Sessions.h"

#include <QGuiApplication>
#include <QPainter>
#include <QTemporaryDir>

using namespace glovebox;
using namespace glovebox::test;

namespace {

struct Style {
    QString family = "DejaVu Sans";
    int pixels = 14;
    QColor paper = Qt::white;
    QColor ink = Qt::black;
};

/// A field for each text.
QImage formWith(const QStringList &texts, const Style &style = {})
{
    QImage screen(640, 480, QImage::Format_RGB32);
    screen.fill(QColor(0xe0e0e8));
    QPainter painter(&screen);
    QFont font(style.family);
    font.setPixelSize(style.pixels);
    painter.setFont(font);
    painter.setPen(style.ink);
    for (int index = 0; index < 3; ++index) {
        const QRect field(40, 40 + 60 * index, 560, 40);
        painter.fillRect(field, style.paper);
        painter.drawText(field.adjusted(8, 0, 0, 0), Qt::AlignVCenter, texts.value(index));
    }
    return screen;
}

QString dots(qsizetype count)
{
    return {count, u'●'};
}

/// A log and its watch, joined as a sandbox joins them.
class WatchedLog {
public:
    explicit WatchedLog(const QString &task = {})
        : log(finish(SessionLog::create(path())).value()),
          watch(std::make_shared<PasswordWatch>(
              PasswordWatch::Hooks{[this](Concealer concealer) {
                                       m_concealing.push_back(
                                           log->conceal(std::move(concealer), [this] { return vault.publicKey(); }));
                                   },
                                   [](const QString &text) { return text == "glovebox-secret-abc"; }},
              &reader))
    {
        log->onAppended([this](const Event &event) { watch->followLog(event); });
        add({EventKind::SessionStarted, {{"id", "one"}, {"screen", "640x480"}}, {{"task", task}}});
        watch->followScreen(formWith({}));
    }

    ~WatchedLog() { close(); }

    QString path() const { return sessionPath(home.sessions(), "one"); }
    qint64 add(const Event &event) const { return finish(log->append(event)).value(); }

    qint64 act(const Gesture &gesture, const QImage &screen = {})
    {
        const Action action{{gesture}};
        const Description described = describe(action, {});
        QJsonArray probes;
        for (const Intent &intent : intentsOf(action, m_typing))
            probes += probeOf(intent);
        const qint64 seq = add({EventKind::Action,
                                {{"type", described.type}},
                                {{"summary", described.summary},
                                 {"text", described.text.raw()},
                                 {"gestures", toJson(described.gestures)},
                                 {"intents", toJson(probes)}}});
        add({.kind = EventKind::Verdict, .facts = {{"verdict", "allow"}}, .action = seq});
        add({.kind = EventKind::Approval,
             .facts = {{"fingerprint", "f1ngerpr1nt" + QString::number(seq) + '.'}},
             .texts = {{"headline", described.summary}},
             .action = seq});
        if (!screen.isNull())
            watch->followScreen(screen);
        finish(watch->settle());
        add({.kind = EventKind::Result, .facts = {{"status", "done"}}, .action = seq});
        return seq;
    }

    qint64 type(const QString &text, const QImage &screen = {})
    {
        return act(gesture::Type{UntrustedText(text)}, screen);
    }
    qint64 press(const QString &keys, const QImage &screen = {})
    {
        return act(gesture::Press{parseChord(keys).value()}, screen);
    }

    /// Of the session's files, the write-ahead log included.
    QByteArray bytes()
    {
        for (; !m_concealing.empty(); m_concealing.pop_back())
            finish(std::move(m_concealing.back()));
        // Closing a file of the session here would drop the writer's locks.
        QProcess cat;
        cat.start("sh", {"-c", "cat \"$0\"*", path()});
        cat.waitForFinished();
        return cat.readAllStandardOutput();
    }

    Event event(qint64 seq, bool isRevealed = false)
    {
        bytes();
        Event found = SessionReader::open(path())->event(seq).value();
        if (isRevealed)
            std::ignore = unsealEvent(found, vault.open(Prompt::Never).value());
        return found;
    }

    QString close()
    {
        bytes();
        finish(log->close());
        return verifySession(path())->stateName();
    }

    QTemporaryDir folder;
    Home home = Home::under(folder.path());
    Vault vault{home.data + "/keys"};
    ScreenReader reader;
    std::shared_ptr<SessionLog> log;
    std::shared_ptr<PasswordWatch> watch;

private:
    TypingState m_typing;
    std::vector<Task<>> m_concealing;
};

} // namespace

class PasswordTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void dotsAreSeenInAnyStyleAndLettersAreNot()
    {
        const QList<Style> styles{{},
                                  {.pixels = 24},
                                  {.family = "Inter", .pixels = 16, .ink = 0x495057},
                                  {.family = "DejaVu Sans Mono", .paper = 0x202020, .ink = 0xdddddd}};
        for (const Style &style : styles) {
            const auto maxRowLength = [&style](const QString &text) {
                qsizetype longest = 0;
                for (const BulletRow &row : newBulletRows(formWith({"Password"}, style), formWith({text}, style)))
                    longest = std::max(longest, row.count);
                return longest;
            };
            for (const QChar bullet : QString(style.family == "DejaVu Sans" ? "●•*" : "●•"))
                QVERIFY2(maxRowLength(QString(9, bullet)) == 9,
                         qPrintable(formatted("%1 %2 %3", bullet, style.family, style.pixels)));
            for (const char *text : {"access zones, excesses", "oooo cocoa 0808", "ls -la /usr/share", "wait...."})
                QVERIFY2(maxRowLength(text) <= (text[0] == 'w' ? 4 : 0), text);
        }
    }

    void aMaskedTextLeavesEveryPlaceAndCanBeRevealed()
    {
        WatchedLog session("Sign in as ann with c0rrect&horse.");
        const qint64 name = session.type("ann.smith.jones\t", formWith({"ann.smith.jones"}));
        QVERIFY(!session.vault.exists());
        const qint64 typed = session.type("c0rrect&horse", formWith({"ann.smith.jones", dots(13)}));
        session.type("\tremember me");
        session.add({EventKind::Network,
                     {},
                     {{"url", "https://shop.test/in/c0rrect%26horse/x"},
                      {"fields", R"([{"name":"k","value":"c0rrect&horse"}])"}}});
        session.add({EventKind::Result, {}, {{"text", "Basic " + QByteArray("ann:c0rrect&horse").toBase64()}}});
        const QByteArray bytes = session.bytes();
        QVERIFY(bytes.contains("ann.smith.jones") && bytes.contains("remember me") &&
                bytes.contains("/in/[password]/x"));
        QVERIFY(!bytes.contains("c0rrect") && !bytes.contains("YzBycmVjdCZob3Jz") &&
                !bytes.contains("MwcnJlY3QmaG9yc"));
        QVERIFY(bytes.contains(formatted("f1ngerpr1nt%1.", name).toUtf8()));
        QVERIFY(!bytes.contains(formatted("f1ngerpr1nt%1.", typed).toUtf8()));
        QCOMPARE(session.event(typed).texts["summary"], "Type \"[password]\"");
        QVERIFY(!session.event(typed).toJson().contains("sealed"));
        QCOMPARE(session.event(typed, true).texts["summary"], "Type \"c0rrect&horse\"");
        QCOMPARE(session.event(1, true).texts["task"], "Sign in as ann with c0rrect&horse.");
        QVERIFY(session.event(typed + 2, true).facts.contains("fingerprint"));
        for (const Event &event : session.log->recent())
            QVERIFY(!toJson(event.toJson()).contains("c0rrect"));
        QCOMPARE(session.close(), "intact");
        Event foreign = session.event(typed);
        VERIFY_FAILS(unsealEvent(foreign, KeyPair::generate()), "a key that this installation lacks");
    }

    void oneCallCanFillSeveralFields()
    {
        WatchedLog session;
        const qint64 seq = session.type("administrator\ts3cret-1\n", formWith({"administrator", dots(8)}));
        QCOMPARE(session.event(seq).texts["text"], "administrator\t[password]\n");
    }

    void dotsCanComeAfterTheNextActions()
    {
        WatchedLog session;
        const qint64 name = session.type("annabel\t");
        const qint64 password = session.type("s3cret-1\t");
        session.type("hi", formWith({"annabel", dots(7)}));
        session.press("x", formWith({"annabel", dots(8)}));
        QCOMPARE(session.event(name).texts["text"], "annabel\t");
        QCOMPARE(session.event(password).texts["text"], "[password]\t");
    }

    void keyByKeyAndWithACorrection()
    {
        WatchedLog session("It is Qzx!7wv");
        QList<qint64> keys;
        qsizetype length = 0;
        for (const char *key : {"shift+q", "z", "x", "y", "BackSpace", "exclam", "7", "w", "v"}) {
            length += QString(key) == "BackSpace" ? -1 : 1;
            keys += session.press(key, formWith({dots(length)}));
        }
        session.add({EventKind::Network, {}, {{"url", "https://shop.test/strength/Qzx!7"}}});
        const qint64 enter = session.press("Return");
        const qint64 last = session.type("Qzx is a word");
        const QByteArray bytes = session.bytes();
        // In one run of 25, the Base64 of a sealed box has these three letters by chance.
        QByteArray unsealed = bytes;
        for (qint64 seq = 1; seq <= last; ++seq) {
            if (const QByteArray sealed = session.event(seq).texts["sealed"].toLatin1(); !sealed.isEmpty())
                unsealed.replace(sealed, " ");
        }
        QCOMPARE(unsealed.count("Qzx"), bytes.count("Qzx is a word"));
        QVERIFY(!bytes.contains("exclam") && !bytes.contains("Press w") && !bytes.contains(R"("type":"z")"));
        QCOMPARE(session.event(1).texts["task"], "It is [password]");
        QCOMPARE(session.event(enter).texts["summary"], "Press Return");
        QCOMPARE(session.event(keys[0]).texts["gestures"], session.event(keys[5]).texts["gestures"]);
        QCOMPARE(session.close(), "intact");

        const SessionTimeline timeline = SessionReader::open(session.path()).and_then(SessionTimeline::read).value();
        QVERIFY(planRerun(timeline, false)[1].skipped.contains("password"));
        const RerunStep step = planRerun(timeline, false, session.vault.open(Prompt::Never).value())[1];
        QCOMPARE(step.actions.at(0)[0]["keys"], "z");
        QCOMPARE(step.entry->summary(), "Type \"[password]\"");
    }

    void whatIsLaterSentAsAPasswordLeavesTheFileAndTheIndex()
    {
        WatchedLog session;
        for (int number = 0; number < 30; ++number)
            session.add(
                {EventKind::Result,
                 {},
                 {{"text", QString(qsizetype(number) * 211, 'x') + formatted(" w4lnut%1 pl4in.Text", number % 3)}}});
        session.type("pl4i");
        session.act(gesture::Click{QPoint(5, 5)});
        session.type("n.Text\n");
        session.act(gesture::Shell{UntrustedText("echo w4lnut0 w4lnut1 w4lnut2 | ./sign-in"), 1s});
        SearchIndex index = SearchIndex::open(session.home).value();
        QCOMPARE(index.search({"pl4in.Text"})->hits.size(), 30);

        session.watch->noteSent({"xxxxxx", "e"});
        QVERIFY(!session.vault.exists());
        for (const QString password : {"w4lnut1", "pl4in.Text", "w4lnut0", "w4lnut2"}) {
            session.watch->noteSent({password});
            QVERIFY(!session.bytes().contains(password.toUtf8()));
        }
        QVERIFY(!session.bytes().contains("pl4i") && !session.bytes().contains("n.Text"));
        QCOMPARE(index.search({"pl4i"})->hits.size(), 0);
        QCOMPARE(index.search({"sign-in"})->hits.size(), 2);
        const QByteArray indexed = bytesAt(SearchIndex::folderIn(session.home));
        QVERIFY(!indexed.contains("pl4i") && !indexed.contains("w4lnut"));
        QCOMPARE(session.close(), "intact");
    }

    void aReaderInTheWayOnlyDelaysTheWiping()
    {
        WatchedLog session;
        session.type("pl4in.Text");
        VERIFY_OK(SessionReader::open(session.path())->readEvents({.limit = 1}, [&session](const Event &) {
            session.watch->noteSent({"pl4in.Text"});
            session.type("goes on");
            return Result<>();
        }));
        QVERIFY(!session.bytes().contains("pl4in"));
    }

    void anEditIsNotSignedAlongWithTheSealing()
    {
        WatchedLog session("the task");
        session.type("pl4in.Text");
        QString trouble;
        session.log->onTrouble([&trouble](const Error &error) { trouble = error.message; });
        VERIFY_OK(editDatabase(session.path(), "UPDATE events SET facts = '{}' WHERE kind = 'verdict'"));
        session.watch->noteSent({"pl4in.Text"});
        QCOMPARE(session.close(), "altered");
        VERIFY_CONTAINS(trouble, "Another program has changed it");
    }

    void anOrdinaryWordIsNotGivenAwayByItsGaps()
    {
        WatchedLog session("Ask the administrator for admin");
        const qint64 seq = session.type("admin", formWith({dots(5)}));
        QCOMPARE(session.event(1).texts["task"], "Ask the administrator for [password]");
        QCOMPARE(session.event(seq).texts["text"], "[password]");
        session.press("Tab");
        const qint64 type = session.type("type", formWith({dots(5), dots(4)}));
        QCOMPARE(session.event(type).texts["gestures"], R"([{"text":"[password]","type":"type"}])");
        session.press("Tab");
        const qint64 brief = session.type("42");
        session.watch->noteSent({"42"});
        QCOMPARE(session.event(brief).texts["text"], "[password]");
    }

    void visibleTextAndPlaceholdersStay()
    {
        WatchedLog session;
        session.type("hello world\t", formWith({"hello world"}));
        session.type("glovebox-secret-abc\t", formWith({"hello world", dots(19)}));
        session.watch->noteSent({"glovebox-secret-abc"});
        session.type("cats\n", formWith({"Results", "more " + dots(3)}));
        session.type("......", formWith({"......"}, {.pixels = 30}));
        QVERIFY(!session.bytes().contains("[password]"));
    }

    void commands_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("password");
        const QList<std::pair<QString, QString>> rows{
            {"curl -u ann:hunter22 https://shop.test/", "hunter22"},
            {"curl -su 'ann:a b:c' shop.test", "a b:c"},
            {"curl --user=ann:hunter22 shop.test", "hunter22"},
            {"curl -d 'user=ann&password=hunter22&go=1' shop.test", "hunter22"},
            {"curl --data-urlencode 'user[password]=two words' shop.test", "two words"},
            {R"(curl --json '{"name": "ann", "newPassword": "a\/b-c"}' shop.test)", "a/b-c"},
            {"curl -H 'Authorization: Basic YW5uOmh1bnRlcjIy' shop.test", "hunter22"},
            {"git clone https://ann:hunter22@git.test/a", "hunter22"},
            {"sh -c 'wget --password hunter22 shop.test'", "hunter22"},
            {"wget --http-password=hunter22 shop.test", "hunter22"},
            {"PGPASSWORD=hunter22 psql", "hunter22"},
            {"mysql -uann -phunter22", "hunter22"},
            {"sshpass -p hunter22 ssh far.test", "hunter22"},
            {"curl -u ann:$PASSWORD shop.test; docker run -u 1000:1000 -p 8080:80 x", ""},
            {"curl --user-agent a:bcd -d bypass=always shop.test:8080/a@b", ""},
            {"docker login --password-stdin x; grep -r password= src; PWD=/tmp make; passwd user", ""},
        };
        for (const auto &[command, password] : rows)
            QTest::newRow(qPrintable(command)) << command << password;
    }

    void commands()
    {
        QFETCH(const QString, command);
        QFETCH(const QString, password);
        QCOMPARE(passwordsInCommand(command).join('|'), password);
    }

    void aCommandsPasswordIsNotReadFromTheScreenIntoTheIndex()
    {
        WatchedLog session;
        const QString command = "curl -u ann:Hunter-2468 marmalade.test";
        session.log->showScreen(formWith({"$ " + command}, {.pixels = 20}));
        session.type(command + '\n');
        const qint64 exec =
            session.add({EventKind::Exec, {}, {{"command", shellLine({"curl", "-d", "password=it's-me"})}}});
        QCOMPARE(session.event(exec).texts["command"], "curl -d 'password=[password]'");
        QCOMPARE(session.close(), "intact");
        SearchIndex index = SearchIndex::open(session.home).value();
        VERIFY_OK(finish(ScreenIndexer(session.home, index, false).catchUp(), 200s));
        QVERIFY(std::ranges::any_of(index.search({"marmalade"})->hits,
                                    [](const SearchHit &hit) { return hit.kind == "screen"; }));
        QVERIFY(!bytesAt(SearchIndex::folderIn(session.home)).contains("Hunter"));

        const QString copy = session.folder.filePath("copy.sqlite");
        const Redaction redaction{.texts = {"it's-me"}, .keys = session.vault.open(Prompt::Never).value()};
        VERIFY_OK(redactSession(session.path(), copy, redaction, SigningKey::generate().value()));
        QVERIFY(!bytesAt(copy).contains("sealed"));
    }
};

int main(int argc, char *argv[])
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    PasswordTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "PasswordTest.moc"
