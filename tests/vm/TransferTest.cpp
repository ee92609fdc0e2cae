// The clipboard and files, in and out of a real VM.

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "support/TestEngine.h"

#include <QDir>

using namespace glovebox;
using namespace glovebox::test;

class TransferTest : public QObject {
    Q_OBJECT

    QString here(const QString &name) const { return m_folder.filePath(name); }
    QByteArray contentOf(const QString &name) const { return readFile(here(name), 16 * MiB).value_or("(unreadable)"); }
    QString guestClipboard() const { return m_engine.inGuest(m_id, "xclip -selection clipboard -out"); }
    Ran tool(const QString &name, const QString &input) const { return m_engine.act(m_id, toolUse(name, input)); }
    static QJsonValue toolUse(const QString &name, const QString &input)
    {
        return json("{'type': 'tool_use', 'name': '" + name + "', 'input': {" + input + "}}");
    }

    void usePolicy(const QByteArray &toml) const
    {
        const QByteArray rules =
            "\n[[rule]]\nname = 'no-keys'\non = 'file'\ncontains = 'private_key'\nverdict = 'deny'\n"
            "[[rule]]\nname = 'no-cards'\non = 'clipboard'\ncontains = 'card_number'\nverdict = 'deny'\n";
        VERIFY_EXITS(m_engine.run({"policy", "reload", m_id, m_engine.writeFile("policy.toml", toml + rules)}), 0);
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_id = m_engine.newSandbox({"--template", "minimal", "--policy", "locked", "--output", here("collected")});
        QVERIFY(!m_id.isEmpty());
        VERIFY_OK(writeFile(here("note.txt"), "hello"));
    }

    void lockedLetsNothingThrough()
    {
        VERIFY_EXITS(m_engine.run({"clipboard", "set", m_id}, "text"), 3);
        VERIFY_EXITS(m_engine.run({"clipboard", "get", m_id}), 3);
        VERIFY_EXITS(m_engine.run({"cp", here("note.txt"), m_id + ':'}), 3);
        VERIFY_EXITS(m_engine.run({"cp", m_id + ":/etc/hostname", here("hostname")}), 3);
        VERIFY_EXITS(tool("clipboard", "'action': 'write', 'text': 'text'"), 3);
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'type', 'text': '# Grüße 测试\\n'}")), 0);
        QCOMPARE(guestClipboard() + m_engine.inGuest(m_id, "ls Downloads"), "");
        QVERIFY(!QFile::exists(here("hostname")));
    }

    void clipboardGoesBothWaysWithinItsRules()
    {
        usePolicy("extends = 'dev'\nclipboard.max_size = '500KiB'");
        const QByteArray text = QByteArray("Grüße 测试 😀\n").repeated(20'000);
        VERIFY_EXITS(m_engine.run({"clipboard", "set", m_id}, text), 0);
        QVERIFY(guestClipboard() == text);
        QVERIFY(m_engine.run({"clipboard", "get", m_id}).out == text);
        VERIFY_CONTAINS(m_engine.run({"clipboard", "set", m_id}, text + text).err, "clipboard.max_size");
        VERIFY_EXITS(tool("clipboard", "'action': 'write', 'text': 'from the agent'"), 0);
        QCOMPARE(tool("clipboard", "'action': 'read'").replyText(), "from the agent");

        m_engine.inGuest(m_id, "echo 4242 4242 $((4241 + 1)) 4242 | xclip -selection clipboard");
        VERIFY_CONTAINS(m_engine.run({"clipboard", "get", m_id}).err, "no-cards");
        VERIFY_CONTAINS(tool("clipboard", "'action': 'read'").replyText(), "no-cards");
        QVERIFY(!m_engine.run({"log", m_id, "--json"}).out.contains("4242 4242 4242"));
    }

    void filesGoBothWaysByteForByte()
    {
        const QByteArray bytes = randomBytes(1000).repeated(5000);
        VERIFY_OK(writeFile(here("große datei"), bytes));
        VERIFY_EXITS(m_engine.run({"cp", here("große datei"), m_id + ":renamed.bin"}), 0);
        VERIFY_EXITS(m_engine.run({"cp", m_id + ":renamed.bin", here("back.bin")}), 0);
        QVERIFY(contentOf("back.bin") == bytes);
        VERIFY_CONTAINS(m_engine.events(m_id, "transfer").last().value("files").toString(), sha256(bytes).toHex());

        VERIFY_EXITS(tool("file_transfer", "'action': 'upload', 'path': 'sub/up.txt', 'base64': 'aGk='"), 0);
        QCOMPARE(m_engine.inGuest(m_id, "cat sub/up.txt"), "hi");
        QCOMPARE(tool("file_transfer", "'action': 'download', 'path': '~/sub/up.txt'").replyText(), "aGk=");
        VERIFY_CONTAINS(tool("file_transfer", "'action': 'download', 'path': 'renamed.bin'").replyText(),
                        "larger than 2 MiB");
        VERIFY_CONTAINS(m_engine.run({"cp", m_id + ":absent", here("x")}).err, "There is no /home/user/absent");
        VERIFY_CONTAINS(m_engine.run({"cp", m_id + ":/etc/shadow", here("x")}).err, "Permission denied");
    }

    void folderGoesInReadOnlyWithoutItsKey()
    {
        QDir().mkpath(here("project/src"));
        VERIFY_OK(writeFile(here("project/src/main.c"), "int main;"));
        VERIFY_OK(writeFile(here("project/key"), "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n"));
        const Ran ran = m_engine.run({"cp", "--read-only", here("project"), m_id + ":/mnt"});
        VERIFY_CONTAINS(ran.err, "\"project/key\" was refused by policy (rule \"no-keys\")");
        QCOMPARE(
            m_engine.inGuest(
                m_id, "cd /mnt/project; echo x > src/main.c; touch new; rm -f src/main.c; find -type f; cat src/*"),
            "./src/main.c\nint main;");
        VERIFY_EXITS(m_engine.run({"cp", m_engine.home().data, m_id + ':'}), 3);
    }

    void secretsStayOutAndCanariesIn()
    {
        m_engine.run({"secret", "add", "token", "--host", "api.test"}, "a-real-value");
        VERIFY_CONTAINS(m_engine.run({"clipboard", "set", m_id}, "it is a-real-value").err, "Use its placeholder");
        const QString canary = m_engine.run({"secret", "add", "decoy", "--canary"}).out.trimmed();
        m_engine.inGuest(m_id, "echo " + canary + " > loot");
        VERIFY_EXITS(m_engine.run({"cp", m_id + ":loot", here("loot")}), 3);
        QVERIFY(m_engine.events(m_id, "verdict").last().value("alarm").toBool());
    }

    void personApprovesTheBytesThatAreDelivered()
    {
        usePolicy("extends = 'standard'");
        m_engine.inGuest(m_id, "printf harmless | xclip -selection clipboard");
        const auto held = m_engine.start({"act", m_id, toJson(toolUse("clipboard", "'action': 'read'"))});
        const QJsonObject request = m_engine.waitForApproval();
        QCOMPARE(request["text"].toString(), "harmless");
        m_engine.inGuest(m_id, "printf swapped | xclip -selection clipboard");
        m_engine.run({"approve", request["id"].toString()});
        QCOMPARE(waitForExit(*held).replyText(), "harmless");

        const auto copy = m_engine.start({"cp", here("note.txt"), m_id + ':'});
        m_engine.run({"deny", m_engine.waitForApproval().value("id").toString()});
        VERIFY_EXITS(waitForExit(*copy), 3);
        QCOMPARE(m_engine.inGuest(m_id, "ls Downloads"), "");
    }

    void foldersAloneAreAskedForToo()
    {
        const auto copy = m_engine.start({"cp", m_id + ":Downloads", here("empty")});
        const QJsonObject request = m_engine.waitForApproval();
        QCOMPARE(request["text"].toString(), "Downloads/");
        m_engine.run({"deny", request["id"].toString()});
        VERIFY_EXITS(waitForExit(*copy), 3);
    }

    void downloadsAreListedAndCollectedBeforeTheEnd()
    {
        m_engine.inGuest(
            m_id,
            "cd Downloads; mkdir dir; printf one > dir/one; printf two > two; ln -s / root; ln -s /etc/passwd link;"
            "mkfifo pipe; touch $'bad\\nname'; truncate -s 1T huge");
        QCOMPARE(m_engine.run({"downloads", m_id, "--json"}).jsonLines().size(), 3);
        const auto removal = m_engine.start({"rm", m_id});
        const QJsonObject request = m_engine.waitForApproval();
        QCOMPARE(request["summary"].toString(), "Copy 2 files (6 B) out of the sandbox");
        QVERIFY(QDir(here("collected")).isEmpty());
        m_engine.run({"approve", request["id"].toString()});
        const Ran removed = waitForExit(*removal);
        VERIFY_CONTAINS(removed.err, "\"huge\" does not fit");
        QCOMPARE(QDir(here("collected")).entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot),
                 (QStringList{"dir", "two"}));
        QCOMPARE(contentOf("collected/dir/one") + contentOf("collected/two"), "onetwo");
    }

private:
    QTemporaryDir m_folder;
    TestEngine m_engine;
    QString m_id;
};

QTEST_GUILESS_MAIN(TransferTest)
#include "TransferTest.moc"
