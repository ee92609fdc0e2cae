// Secrets: how they are kept, with and without a real keyring, and who gets their values.

#include "base/Files.h"
#include "base/Json.h"
#include "http/NetworkConfig.h"
#include "models/ApiKey.h"
#include "support/GatewayRig.h"
#include "support/Sessions.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

constexpr auto anyTestHost = "network = { allow = ['*.test'], map = { '*.test' = 'SERVER' } }";

/// gnome-keyring on a bus of its own.
class PrivateKeyring {
public:
    PrivateKeyring()
    {
        m_bus.start("dbus-daemon",
                    {"--nofork", "--print-address", "--config-file", GLOVEBOX_SOURCE_DIR "/tests/gui/bus.conf"});
        m_bus.waitForReadyRead();
        address = m_bus.readLine().trimmed();
    }

    ~PrivateKeyring()
    {
        stop();
        m_bus.terminate();
        m_bus.waitForFinished();
    }

    /// Without a password, it stays locked.
    bool start(const QByteArray &password, const QString &folder = "first")
    {
        stop();
        const QString home = m_folder.filePath(folder);
        std::ignore = makePrivateFolder(home);
        QProcessEnvironment environment;
        environment.insert("DBUS_SESSION_BUS_ADDRESS", address);
        environment.insert("HOME", home);
        environment.insert("XDG_RUNTIME_DIR", home);
        m_daemon.setProcessEnvironment(environment);
        m_daemon.start("gnome-keyring-daemon", QStringList{"--foreground", "--components=secrets"} +
                                                   (password.isEmpty() ? QStringList() : QStringList{"--unlock"}));
        m_daemon.write(password);
        m_daemon.closeWriteChannel();
        return QTest::qWaitFor(
            [this] { return Keyring(address).find("none", Prompt::Never).error().kind == ErrorKind::NotFound; },
            60'000);
    }

    void stop()
    {
        m_daemon.terminate();
        m_daemon.waitForFinished();
    }

    QString address;

private:
    QTemporaryDir m_folder;
    QProcess m_bus;
    QProcess m_daemon;
};

} // namespace

class SecretsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anEngineEncryptsTheFileOfAnEarlierRelease()
    {
        const TestEngine engine;
        const QString keys = engine.home().data + "/keys";
        VERIFY_OK(writePrivateFile(keys + "/secrets.json", R"([
            {"canary":false,"expired":false,"expires":"2999-01-01T00:00:00Z","hosts":["shop.test"],"name":"login",
             "placeholder":"glovebox-secret-abc","value":"grüne Tomate"},
            {"canary":true,"expired":false,"expires":null,"hosts":[],"name":"bait","placeholder":"key-abc","value":""}])"));
        const QList<QJsonObject> listed = engine.run({"secret", "list", "--json"}).jsonLines();
        QCOMPARE(listed.size(), 2);
        QCOMPARE(listed[0]["expires"], "2999-01-01T00:00:00Z");
        QTRY_VERIFY_WITH_TIMEOUT(!bytesAt(keys).contains("Tomate"), 60'000);
        for (const char *name : {"/secrets.json", "/vault.json"})
            QCOMPARE(QFile::permissions(keys + name) & 0x77, 0);

        const auto store = SecretStore::open(keys + "/secrets.json").value()->givenOnly({"login"});
        VERIFY_OK(finish(store->unlockGiven()));
        QCOMPARE(store->all()[0].value, "grüne Tomate");
        QCOMPARE(store->all()[0].placeholder, "glovebox-secret-abc");
        QVERIFY(!store->all()[0].hasExpired());
        const Ran typo = engine.run({"new", "--template", "minimal", "--secret", "logim"});
        VERIFY_EXITS(typo, 2);
        VERIFY_CONTAINS(typo.err, "Did you mean \"login\"?");
    }

    void aModelsKeyComesFromItsVariableOrTheKeyring()
    {
        PrivateKeyring keyring;
        QVERIFY(keyring.start("open sesame"));
        const auto restore = qScopeGuard(
            [before = qgetenv("DBUS_SESSION_BUS_ADDRESS")] { qputenv("DBUS_SESSION_BUS_ADDRESS", before); });
        qputenv("DBUS_SESSION_BUS_ADDRESS", keyring.address.toUtf8());
        const Model model{.name = "m", .api = "openai", .keyVariable = "TEST_API_KEY"};
        VERIFY_FAILS(finish(findApiKey(model), 200s), "Set TEST_API_KEY");
        VERIFY_FAILS(finish(storeApiKey(model, "sk-a\r\nHost: b"), 200s), "no key has");
        VERIFY_OK(finish(storeApiKey(model, " sk-stored\n"), 200s));
        QCOMPARE(finish(findApiKey(model), 200s).value(), "sk-stored");
        qputenv("TEST_API_KEY", "sk-given\r");
        QCOMPARE(finish(findApiKey(model), 200s).value(), "sk-given");
    }

    void aLockedOrVanishedKeyringLosesNothing()
    {
        PrivateKeyring keyring;
        QVERIFY(keyring.start("open sesame"));
        const QTemporaryDir folder;
        const QString file = folder.filePath("secrets.json");
        const auto open = [&] { return SecretStore::open(file, Keyring(keyring.address)).value(); };
        const auto use = [&] { return finish(open()->givenOnly({"login"})->unlockGiven(), 200s); };
        VERIFY_OK(open()->add("login", "hunter22", {"shop.test"}, {}));
        VERIFY_OK(open()->add("spare", "hunter23", {"shop.test"}, {}));
        QVERIFY(!bytesAt(folder.path()).contains("private") && !bytesAt(folder.path()).contains("hunter2"));
        VERIFY_OK(use());

        QVERIFY(keyring.start({}));
        VERIFY_FAILS(use(), "keyring, which is locked");
        VERIFY_FAILS(open()->add("other", "hunter24", {"shop.test"}, {}), "keyring, which is locked");
        VERIFY_OK(finish(open()->givenOnly({})->unlockGiven()));
        VERIFY_OK(open()->vault().publicKey());
        VERIFY_OK(open()->remove("spare"));
        QVERIFY(keyring.start("another", "second"));
        VERIFY_FAILS(use(), "keyring, which no longer has it");
        keyring.stop();
        VERIFY_FAILS(use(), "keyring, which cannot be reached");

        QVERIFY(keyring.start("open sesame"));
        const auto store = open();
        VERIFY_OK(finish(store->unlock(Prompt::Never)));
        QCOMPARE(store->all().size(), 1);
        QCOMPARE(store->all()[0].value, "hunter22");
    }

    void aKeyFileMovesIntoAKeyringThatComesLater()
    {
        PrivateKeyring keyring;
        const QTemporaryDir folder;
        const Vault vault(folder.path(), Keyring(keyring.address));
        VERIFY_OK(vault.publicKey());
        QVERIFY(!vault.moveToKeyring());
        const QByteArray key = vault.open(Prompt::Never)->privateKey;
        QVERIFY(bytesAt(vault.file()).contains(key.toHex()));
        QVERIFY(keyring.start("open sesame"));
        QVERIFY(vault.moveToKeyring());
        QVERIFY(!bytesAt(folder.path()).contains(key.toHex()));
        QCOMPARE(vault.open(Prompt::Never)->privateKey, key);
    }

    void aSecretOfALostKeyIsNamed()
    {
        const QTemporaryDir folder;
        const auto open = [&] { return SecretStore::open(folder.filePath("secrets.json")).value(); };
        VERIFY_OK(open()->add("login", "hunter22", {"shop.test"}, {}));
        QVERIFY(QFile::remove(open()->vault().file()));
        VERIFY_FAILS(finish(open()->givenOnly({"login"})->unlockGiven()), "\"login\" was encrypted with another key");
        VERIFY_OK(open()->add("login", "hunter22", {"shop.test"}, {}));
        VERIFY_OK(finish(open()->givenOnly({"login"})->unlockGiven()));
    }

    void settingTheClockBackDoesNotProlongASecret()
    {
        const QTemporaryDir folder;
        const QString file = folder.filePath("secrets.json");
        VERIFY_OK(
            SecretStore::open(file).value()->add("login", "hunter22", {"shop.test"}, QDateTime::currentDateTimeUtc()));
        // Dates that are a year on are what a clock that is a year back makes of them.
        QJsonObject entry = parseJson(bytesAt(file)).value()[0].toObject();
        for (const char *date : {"expires", "added"})
            entry[date] = QDateTime::currentDateTimeUtc().addYears(1).toString(Qt::ISODate);
        entry["expired"] = false;
        for (const QString &boot : {entry["boot"].toString(), QString("an earlier boot")}) {
            entry["boot"] = boot;
            VERIFY_OK(writeFile(file, toJson(QJsonArray{entry})));
            QVERIFY(SecretStore::open(file).value()->all()[0].hasExpired());
        }
    }

    void aSandboxUsesOnlyWhatItWasGiven()
    {
        const GatewayRig rig(anyTestHost);
        SecretStore &secrets = *rig.secrets;
        const QByteArray given = secrets.add("given", "hunter22", {"shop.test"}, {})->placeholder;
        const QByteArray other = secrets.add("other", "hunter23", {"shop.test"}, {})->placeholder;
        const QByteArray canary = secrets.addCanary("bait")->placeholder;
        secrets = *secrets.givenOnly({"given"});
        const auto send = [&](const QByteArray &host, const QByteArray &placeholder) {
            return finish(rig.exchange(host + ":80", httpRequest("GET /", host, "X-Key: " + placeholder + "\r\n")));
        };
        VERIFY_CONTAINS(send("shop.test", other),
                        "not given to this sandbox. Its operator can start one that has it, with --secret other.");
        QCOMPARE(rig.lastVerdict(), "deny secret.not_given");
        for (const QByteArray &astray : {other, canary}) {
            send("else.test", astray);
            QVERIFY(rig.delegate->attempts.last().decision.isAlarm());
        }
        QCOMPARE(rig.server->connections, 0);
        rig.server->handler = [](const ReceivedRequest &) { return QByteArrayList{httpReply("hunter23")}; };
        QCOMPARE(finish(rig.curl("shop.test:443", {"-H", "X-Key: " + given, "https://shop.test/"})), other);
        QCOMPARE(rig.server->requests.last().head.value("X-Key"), "hunter22");
    }

    void thePathTheQueryAndXmlGetTheValue()
    {
        const GatewayRig rig(QString(anyTestHost) + "\nrecord.bodies = true");
        const QString placeholder = rig.secrets->add("key", "a&b/c <d>'e", {"shop.test"}, {})->placeholder;
        rig.server->handler = [](const ReceivedRequest &request) {
            return QByteArrayList{httpReply(request.head.target + request.body)};
        };
        const QString target = formatted("/bot%1/get?q=%1", placeholder);
        QCOMPARE(finish(rig.curl("shop.test:443", {"https://shop.test" + target})), target);
        QCOMPARE(rig.server->requests.last().head.target, "/bota%26b%2Fc%20%3Cd%3E%27e/get?q=a%26b%2Fc%20%3Cd%3E%27e");
        QCOMPARE(rig.delegate->attempts.last().secrets, QStringList{"key"});

        const QString xml = formatted("<a k='%1'><![CDATA[%1]]>%1</a>", placeholder);
        for (const char *type :
             {"text/xml; charset=utf-8", "application/soap+xml", "application/x-www-form-urlencoded"}) {
            const QStringList arguments{"-H", QString("Content-Type: ") + type, "-d", xml, "https://shop.test/"};
            QCOMPARE(finish(rig.curl("shop.test:443", arguments)), '/' + xml);
            QCOMPARE(rig.server->requests.last().body,
                     "<a k='a&amp;b/c &lt;d&gt;&apos;e'><![CDATA[a&b/c <d>'e]]>a&amp;b/c &lt;d&gt;&apos;e</a>");
        }
        for (const ConnectionRecord &attempt : std::as_const(rig.delegate->attempts))
            QVERIFY(!(toJson(attempt.toJson()) + attempt.body.value_or(Body()).text).contains("b/c"));
    }

    void aPinWorksAndLeavesOtherPagesAlone()
    {
        const GatewayRig rig(anyTestHost);
        const QByteArray placeholder = rig.secrets->add("pin", "2024", {"shop.test"}, {})->placeholder;
        rig.server->handler = [](const ReceivedRequest &request) {
            return QByteArrayList{httpReply(request.body.isEmpty() ? "Since 2024" : request.body)};
        };
        QCOMPARE(finish(rig.curl("shop.test:443", {"-d", "pin=" + placeholder, "https://shop.test/"})),
                 "pin=" + placeholder);
        QCOMPARE(rig.server->requests.last().body, "pin=2024");
        QCOMPARE(finish(rig.curl("shop.test:443", {"https://shop.test/"})), "Since 2024");
    }

    void aProxysPasswordIsTakenAsWrittenAndNeverQuoted()
    {
        const QTemporaryDir folder;
        const auto load = [&folder](const QString &toml) {
            std::ignore = writeFile(folder.filePath("network.toml"), toml.toUtf8());
            return NetworkConfig::load(folder.filePath("network.toml"));
        };
        for (const QString password : {"p@ss", "p@ss#1", "a/b?c:d", "100%", "x://y"}) {
            for (const char *scheme : {"http://", ""}) {
                const auto config = load(formatted("proxy = '%1me:%2@proxy.test:3128'", scheme, password));
                VERIFY_OK(config);
                QCOMPARE(config->proxy->toString(), "proxy.test:3128");
                QCOMPARE(config->proxyAuthorization, "Basic " + ("me:" + password).toUtf8().toBase64());
            }
        }
        for (const QString slip :
             {"proxy\u00a0= 'http://me:hunter22@proxy.test'", "proxy = http://me:hunter22@proxy.test",
              "proxy = 'socks5://me:hunter22@proxy.test'", "proxy = 'http://me:hunter22'",
              "proxy = \"http://me:hunter22@proxy.test", "proxi = 'http://me:hunter22@proxy.test'"}) {
            const auto config = load(slip);
            QVERIFY2(!config && !config.error().message.contains("hunter"), qPrintable(errorOf(config)));
        }
        VERIFY_FAILS(load("proxy\u00a0= 'proxy.test'"), "invisible character, \\u{a0}, in column 6");
    }
};

QTEST_GUILESS_MAIN(SecretsTest)
#include "SecretsTest.moc"
