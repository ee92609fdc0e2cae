// Real VMs start from saved memory, go back in time, fork, and meet their limits.

#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"
#include "support/ClosedNetwork.h"
#include "support/MockServer.h"
#include "support/TestEngine.h"

#include <QDirIterator>

#include <csignal>

using namespace glovebox;
using namespace glovebox::test;

class CheckpointTest : public QObject {
    Q_OBJECT

    QString policyWith(const QString &limits) const
    {
        const QString text = formatted(R"(
            limits = { %2 }
            network = { default = 'ask', allow = ['shop.test'], map = { '*.test' = '%1' }, inspect = ['*'] }
            [[rule]]
            name = 'ten-orders'
            on = 'request'
            path = '/order'
            max_calls = 10
            verdict = 'allow'
            [[rule]]
            name = 'flagged'
            on = 'type'
            match = 'flagged'
            verdict = 'ask')",
                                       m_web.address(), limits);
        return m_engine.writeFile("policy.toml", text.toUtf8());
    }

    QString newSandbox(const QString &limits = {}, const QString &templateName = "minimal") const
    {
        return m_engine.newSandbox({"--template", templateName, "--policy", policyWith(limits)});
    }

    QJsonObject listed(const QString &id) const
    {
        for (const QJsonObject &sandbox : m_engine.run({"list", "--json"}).jsonLines()) {
            if (sandbox["id"] == id)
                return sandbox;
        }
        return {};
    }

    QString inFirst(const QString &command) const { return m_engine.inGuest(m_id, command); }
    QString startedFrom(const QString &id) const { return listed(id).value("started_from").toString(); }
    int spares() const { return m_engine.run({"status", "--json"}).json().value("spares").toInt(); }
    QStringList machineFolders() const { return QDir(m_engine.home().machines()).entryList({"vm-*", "scratch-*"}); }

    Ran type(const QString &id, const QString &text) const
    {
        return m_engine.act(id, QJsonObject{{"action", "type"}, {"text", text}});
    }

    bool knowsTheTime(const QString &id) const
    {
        const qint64 before = QDateTime::currentMSecsSinceEpoch();
        const qint64 guest = m_engine.inGuest(id, "date +%s%3N").toLongLong();
        return guest > before - 2000 && guest < QDateTime::currentMSecsSinceEpoch() + 2000;
    }

    /// The machine id, and random bytes.
    QStringList identityOf(const QString &id) const
    {
        return m_engine.inGuest(id, "cat /etc/machine-id; head -c 18 /dev/urandom | base64")
            .split('\n', Qt::SkipEmptyParts);
    }

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        m_web->handler = [](const ReceivedRequest &request) -> QByteArrayList {
            if (request.head.target == "/large")
                return {httpReply(QByteArray(8 * MiB, 'x'))};
            return {httpReply("from " + request.head.value("Host") + '\n')};
        };
        m_id = newSandbox();
        QCOMPARE(startedFrom(m_id), "memory");
        QVERIFY(knowsTheTime(m_id));
    }

    void aSpareIsItsOwnMachineUnderItsOwnPolicy()
    {
        m_engine.setEngineSettings("spares = 1");
        const QString clone = m_engine.newSandbox({"--template", "minimal", "--policy", "locked"});
        QTRY_COMPARE_WITH_TIMEOUT(spares(), 1, 120'000);
        const QDeadlineTimer stoodStill(3s);
        const QStringList others = identityOf(m_id) + identityOf(clone);
        QTRY_VERIFY(stoodStill.hasExpired());

        const QString spare = newSandbox();
        QCOMPARE(startedFrom(spare), "spare");
        QVERIFY(knowsTheTime(spare));
        QStringList all = others + identityOf(spare);
        all.removeDuplicates();
        QCOMPARE(all.size(), 6);
        for (const QString &id : {clone, spare}) {
            VERIFY_EXITS(type(id, "echo $RANDOM$RANDOM > new; mv new drawn\n"), 0);
            QTRY_VERIFY_WITH_TIMEOUT(!m_engine.inGuest(id, "cat drawn").isEmpty(), 60'000);
        }
        QVERIFY(m_engine.inGuest(clone, "cat drawn") != m_engine.inGuest(spare, "cat drawn"));
        QCOMPARE(m_engine.inGuest(spare, "curl -sS http://shop.test/"), "from shop.test\n");
        QCOMPARE(m_engine.inGuest(clone, "curl -fsS http://shop.test/"), "");
        QCOMPARE(m_engine.inGuest(spare, "cat /etc/ssl/certs/glovebox.pem"),
                 inFirst("cat /etc/ssl/certs/glovebox.pem"));
        m_engine.setEngineSettings("spares = 0");
        VERIFY_EXITS(m_engine.run({"rm", clone, spare}), 0);
    }

    void rewindTakesBackTheGuestAndNothingElse()
    {
        VERIFY_CONTAINS(m_engine.run({"rewind", m_id}).err, "has no checkpoints");
        VERIFY_EXITS(type(m_id, "word=before\n"), 0);
        const QString address = inFirst("echo before > file; getent hosts shop.test").section(' ', 0, 0);
        // A connection that only listens, and an operator's command that waits, are part of what is saved.
        const auto listener =
            m_engine.start({"exec", m_id, "--", "bash", "-c",
                            "exec 3<>/dev/tcp/shop.test/80; touch open; cat <&3 2> reset; sleep 600"});
        QTRY_COMPARE_WITH_TIMEOUT(inFirst("ls open"), "open\n", 60'000);
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'left_mouse_down'}")), 0);
        QCOMPARE(m_engine.run({"checkpoint", m_id, "early"}).out, "early\n");
        const QStringList identity = identityOf(m_id);
        VERIFY_EXITS(m_engine.run({"checkpoint", m_id, "early"}), 2);
        VERIFY_EXITS(m_engine.run({"checkpoint", m_id, "../x"}), 2);
        QCOMPARE(inFirst("cat reset"), "");

        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'left_mouse_up'}")), 0);
        VERIFY_EXITS(type(m_id, "word=after\n"), 0);
        inFirst("echo after > file; curl -s http://shop.test/order?[1-2]");
        const auto granted = m_engine.start({"exec", m_id, "--", "curl", "-sS", "http://other.test/"});
        VERIFY_EXITS(m_engine.run({"approve", m_engine.waitForApproval().value("id").toString()}), 0);
        QCOMPARE(waitForExit(*granted).out, "from other.test\n");
        const auto held = m_engine.start({"act", m_id, toJson(json("{'action': 'type', 'text': 'flagged'}"))});
        const QString request = m_engine.waitForApproval().value("id").toString();

        VERIFY_EXITS(m_engine.run({"rewind", m_id}), 0);
        const Ran stopped = waitForExit(*held);
        QVERIFY(stopped.status != 0);
        QVERIFY(waitForExit(*listener).status != 0);
        VERIFY_CONTAINS(m_engine.run({"approve", request}).err, "cancelled");
        const Ran looked = m_engine.act(m_id, json("{'action': 'screenshot'}"));
        VERIFY_EXITS(type(m_id, "echo $word >> file\n"), 0);
        VERIFY_CONTAINS(stopped.replyText() + looked.replyText(), "The operator took the desktop back");
        QTRY_COMPARE_WITH_TIMEOUT(inFirst("cat file"), "before\nbefore\n", 60'000);
        QTRY_VERIFY_WITH_TIMEOUT(inFirst("cat reset").contains("Connection reset"), 60'000);
        QCOMPARE(inFirst("curl -sS --resolve shop.test:80:" + address + " http://shop.test/"), "from shop.test\n");
        QCOMPARE(inFirst("curl -sS -m 60 http://other.test/"), "from other.test\n");
        QVERIFY(knowsTheTime(m_id));
        QCOMPARE(identityOf(m_id).value(0), identity.value(0));
        QVERIFY(identityOf(m_id).value(1) != identity.value(1));
        QCOMPARE(m_engine.events(m_id, "rewind").value(0).value("name"), "early");
    }

    void forksShareWhatWasSpent()
    {
        const QString fork = m_engine.run({"fork", m_id, "early"}).out.trimmed();
        QCOMPARE(m_engine.events(fork, "session.started").value(0).value("parent"), m_id);
        QCOMPARE(m_engine.inGuest(fork, "cat file"), "before\n");
        QVERIFY(identityOf(fork).value(0) != identityOf(m_id).value(0));

        const QString order = "curl -s --parallel --parallel-immediate http://shop.test/order?[1-10]";
        const auto fromFork = m_engine.start({"exec", fork, "--", "sh", "-c", order});
        inFirst(order);
        waitForExit(*fromFork);
        QCOMPARE(m_web.requestLines().filter("/order").size(), 10);

        VERIFY_EXITS(m_engine.run({"reset", fork}), 0);
        QCOMPARE(m_engine.inGuest(fork, "ls file; curl -fs http://shop.test/order; curl -s http://shop.test/"),
                 "from shop.test\n");
        VERIFY_EXITS(m_engine.run({"rm", fork}), 0);
        QCOMPARE(m_engine.run({"checkpoints", m_id, "--rm", "early", "--json"}).out, "");
        QCOMPARE(machineFolders().filter("scratch"), QStringList());
    }

    void aHalfTypedLineStaysKnownToTheRules()
    {
        VERIFY_EXITS(type(m_id, "# flag"), 0);
        const QString fork = m_engine.run({"fork", m_id}).out.trimmed();
        const auto rest = m_engine.start({"act", fork, toJson(json("{'action': 'type', 'text': 'ged'}"))});
        QCOMPARE(m_engine.waitForApproval().value("sandbox"), fork);
        VERIFY_EXITS(m_engine.run({"rm", fork}), 0);
        QVERIFY(waitForExit(*rest).status != 0);
    }

    void aSavedTemplateHasTheDiskAndMendsItsStart()
    {
        inFirst("echo login > cookie");
        VERIFY_EXITS(m_engine.run({"template", "save", m_id, "minimal"}), 2);
        VERIFY_EXITS(m_engine.run({"template", "save", m_id, "mine"}), 0);
        QCOMPARE(inFirst("echo later > cookie; cat cookie"), "later\n");
        const QJsonObject saved = m_engine.run({"template", "list", "--json"}).jsonLines().constLast();
        QCOMPARE(saved["name"], "mine");
        QCOMPARE(saved["credentials"], true);
        const Ran first = m_engine.run({"new", "--template", "mine", "--policy", policyWith({})});
        QVERIFY2(startedFrom(first.out.trimmed()) == "memory", first.err.constData());
        VERIFY_EXITS(m_engine.run({"rm", first.out.trimmed()}), 0);

        // As if another QEMU had written it.
        QFile state(
            QDirIterator(m_engine.home().data + "/saved", {"state"}, QDir::Files, QDirIterator::Subdirectories).next());
        QVERIFY(state.open(QIODevice::ReadWrite) && state.write("not a state") > 0 && state.flush());
        const QString id = newSandbox({}, "mine");
        QCOMPARE(startedFrom(id), "memory");
        QCOMPARE(m_engine.inGuest(id, "cat cookie"), "login\n");
        VERIFY_CONTAINS(m_engine.run({"template", "rm", "mine"}).err, "in use");
        VERIFY_EXITS(m_engine.run({"rm", id}), 0);
        VERIFY_EXITS(m_engine.run({"template", "rm", "mine"}), 0);
        QCOMPARE(QDir(m_engine.home().data + "/saved").entryList({"mine*"}), QStringList());
    }

    void aStartThatCannotBeSavedIsMentionedOnce()
    {
        VERIFY_EXITS(m_engine.run({"template", "save", m_id, "stuck"}), 0);
        const QDir saved(m_engine.home().data + "/saved");
        // A file, where the folder of its starts belongs.
        VERIFY_OK(writeFile(saved.filePath(saved.entryList({"stuck.*"}, QDir::Dirs).value(0) + "/starts"), {}));
        for (const bool isFirst : {true, false}) {
            const Ran started = m_engine.run({"new", "--template", "stuck", "--policy", policyWith({})});
            QCOMPARE(startedFrom(started.out.trimmed()), "boot");
            QCOMPARE(started.err.contains("could not start from memory"), isFirst);
            VERIFY_EXITS(m_engine.run({"rm", started.out.trimmed()}), 0);
        }
    }

    void limitsCutTrafficAndEndAGrowingDiskThatIsKept()
    {
        const QString id = newSandbox("traffic = '1MiB', disk = '20MiB'");
        VERIFY_EXITS(m_engine.run({"keep", id}), 0);
        const qint64 received = m_engine.inGuest(id, "curl -s http://shop.test/large | wc -c").toLongLong();
        QVERIFY(received > 0 && received < 2 * MiB);
        QCOMPARE(m_engine.inGuest(id, "curl -s http://shop.test/"), "");
        QCOMPARE(m_engine.events(id, "network").constLast().value("rule"), "limits.traffic");
        QTRY_VERIFY_WITH_TIMEOUT(listed(id).value("usage")[u"bytes_received"].toInteger() >= received, 60'000);
        QVERIFY(listed(id).value("usage")[u"memory"].toInteger() > 10 * MiB);
        QCOMPARE(m_engine.run({"disk", "list", "--json"}).out, "");

        m_engine.inGuest(id, "echo the evidence$? > note; yes | head -c 30M > large; sync; sleep 600");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.events(id, "session.ended").value(0).value("reason"), "disk_limit", 60'000);
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.run({"disk", "list", "--json"}).json().value("id"), id, 60'000);
        const QJsonObject disk = m_engine.run({"disk", "list", "--json"}).json();
        QVERIFY(disk["size"].toInteger() > 20 * MiB);
        QVERIFY(readFile(disk["path"].toString(), GiB).value_or("").contains("the evidence0"));
        // Its base is the shared image, which JailTest may have locked.
        const QString image = "driver=qcow2,backing.file.locking=off,file.filename=" + disk["path"].toString();
        QCOMPARE(QProcess::execute("qemu-img", {"check", "-q", "--image-opts", image}), 0);
        VERIFY_EXITS(m_engine.run({"disk", "rm", id}), 0);
        VERIFY_EXITS(m_engine.run({"disk", "rm", ".."}), 2);
    }

    void newWaitsItsTurnForMemory()
    {
        m_engine.setEngineSettings("spares = 1\nmemory_budget = '3GiB'");
        const auto waiting = m_engine.start({"new", "--template", "minimal", "--keep"});
        QTRY_VERIFY_WITH_TIMEOUT(m_engine.run({"list", "--json"}).out.contains("Waiting for memory"), 60'000);
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
        const Ran started = waitForExit(*waiting);
        VERIFY_EXITS(started, 0);
        VERIFY_CONTAINS(started.err, "Waiting for memory: next in line");
        m_id = started.out.trimmed();
    }

    void aKilledEngineLeavesOnlyKeptDisks()
    {
        m_engine.setEngineSettings("spares = 1");
        VERIFY_EXITS(m_engine.run({"reset", m_id}), 0);
        QCOMPARE(m_engine.run({"checkpoint", m_id}).out, "1\n");
        VERIFY_EXITS(m_engine.run({"rm", newSandbox()}), 0);
        QTRY_COMPARE_WITH_TIMEOUT(spares(), 1, 120'000);
        QCOMPARE(machineFolders().size(), 3);
        const int engine = m_engine.run({"status", "--json"}).json().value("pid").toInt();
        QVERIFY(engine > 0);
        kill(engine, SIGKILL);
        QTRY_COMPARE_WITH_TIMEOUT(machineFolders(), QStringList(), 60'000);
        VERIFY_EXITS(m_engine.run({"stop"}), 0);
        QCOMPARE(m_engine.run({"disk", "list", "--json"}).json().value("id"), m_id);
        VERIFY_EXITS(m_engine.run({"template", "save", m_id, "examine"}), 0);
    }

    void aTemplateCanStillBoot()
    {
        m_engine.setEngineSettings("start_from_memory = false");
        const QString id = newSandbox({}, "examine");
        QCOMPARE(startedFrom(id), "boot");
        QCOMPARE(m_engine.inGuest(id, "curl -sS http://shop.test/"), "from shop.test\n");
    }

private:
    MockServer m_web;
    TestEngine m_engine;
    QString m_id;
};

QTEST_GUILESS_MAIN(CheckpointTest)
#include "CheckpointTest.moc"
