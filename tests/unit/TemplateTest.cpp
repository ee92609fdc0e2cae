#include "base/Json.h"
#include "image/BuildMonitor.h"
#include "image/MirrorRecord.h"
#include "image/Recipe.h"
#include "support/Check.h"
#include "support/TemplateFolder.h"

#include <sys/stat.h>

using namespace glovebox;
using namespace glovebox::test;

class TemplateTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { m_user = std::make_unique<TemplateFolder>(); }

    void builtInTemplatesShareTheirFirstLayer()
    {
        QCOMPARE(builtInTemplateNames(), (QStringList{"browser", "code", "desktop", "minimal"}));
        const Recipe minimal = recipe("minimal").value();
        QCOMPARE(minimal.layers.size(), 1U);
        for (const char *name : {"browser", "code", "desktop"}) {
            const Recipe extended = recipe(name).value();
            QCOMPARE(extended.layers.size(), 2U);
            QCOMPARE(extended.layers[0].hash, minimal.layers[0].hash);
        }
    }

    void anOwnTemplateNamedBrowserStaysInUse()
    {
        m_user->put("browser/template.toml", "description = 'Mine'");
        QCOMPARE(recipe("browser")->templates.back().description, "Mine");
    }

    void aTemplateAddsToTheOneItExtends()
    {
        m_user->put("mine/template.toml",
                    "extends = 'desktop'\nstart = 'xclock'\n[environment]\nGNOME_ACCESSIBILITY = '0'");
        const Recipe mine = recipe("mine").value();
        const QJsonObject session = parseJsonObject(mine.session).value();
        QCOMPARE(session["start"].toArray(), (QJsonArray{"exec xterm -name main", "exec tint2", "xclock"}));
        QCOMPARE(session["environment"]["GNOME_ACCESSIBILITY"].toString(), "0");
        QVERIFY(session["environment"]["SSL_CERT_FILE"].isString());
        QCOMPARE(mine.diskHash, recipe("desktop")->diskHash);
    }

    void choicesAreInheritedAndOverruled()
    {
        m_user->put("base/template.toml", "debian = 13\nkeyboard = 'ch(fr)'\nlanguage = 'fr_CH'\nroot = true\n"
                                          "timezone = 'Europe/Zurich'\nservices = ['cron']");
        m_user->put("mine/template.toml", "extends = 'base'\nroot = false\nservices = 'exec serve'");
        const Recipe mine = recipe("mine").value();
        QCOMPARE(mine.choices.values(), (QStringList{"13", "ch(fr)", "fr_CH", "", "Europe/Zurich"}));
        const QJsonObject session = parseJsonObject(mine.session).value();
        QCOMPARE(session["services"].toArray(), (QJsonArray{"cron", "exec serve"}));
        QCOMPARE(session["keyboard"].toString(), "ch(fr)");
        QCOMPARE(session["environment"]["LANG"].toString(), "fr_CH.UTF-8");
        QVERIFY(!mine.startsFromMemory);
    }

    void onlyTheReleaseAndTheLanguageNeedOtherPackages()
    {
        const Recipe minimal = recipe("minimal").value();
        for (const auto &[line, sharesLayer] : {std::pair{"debian = 13", false},
                                                {"language = 'de_DE'", false},
                                                {"keyboard = 'de'", true},
                                                {"timezone = 'Asia/Tokyo'", true},
                                                {"root = true", true}}) {
            m_user->put("mine/template.toml", line);
            QCOMPARE(recipe("mine")->layers[0].hash == minimal.layers[0].hash, sharesLayer);
            QVERIFY(recipe("mine")->diskHash != minimal.diskHash);
        }
        m_user->put("mine/template.toml", "debian = 12\nkeyboard = 'us'\nroot = false");
        QCOMPARE(recipe("mine")->hash, minimal.hash);
    }

    void variablesMayHaveTheNamesOfNewerKeys()
    {
        m_user->put("mine/template.toml", "[environment]\nlanguage = 'en'\nroot = '/srv'");
        QCOMPARE(recipe("mine").value().diskHash, recipe("minimal")->diskHash);
    }

    void mirrorsAreRecordedWithoutPasswords()
    {
        const QByteArray record = "base http://apt.test/debian/\nbase http://replaced.test/\n"
                                  "final http://apt.test/debian/\nfinal http://apt.test/security/\n"
                                  "final https://me:secret@NPM.test:8443/a\nfinal file:/srv/\nfinal undefined\n";
        QCOMPARE(withMirrorRecord("{}", record),
                 R"({"mirrors":{"hosts":["apt.test:80","npm.test:8443"],"mapped":["apt.test:80"]}})");
        const QByteArray saved = withMirrorRecord("{}", record);
        QCOMPARE(withMirrorRecord(saved, {}), saved);
    }

    void valuesAreReadAsPeopleTypeThem()
    {
        m_user->put("mine/template.toml", "extends = 'desktop'\n[environment]\nPORT = '8080'\nDEBUG = 'true'");
        const QString quoted = recipe("mine").value().hash;
        m_user->put("mine/template.toml", "extends = 'Desktop '\n[environment]\nPORT = 8080\nDEBUG = true");
        QCOMPARE(recipe("mine").value().hash, quoted);
    }

    void aChangeRedoesOnlyTheLaterSteps()
    {
        m_user->put("mine/template.toml", "packages = ['jq', 'bc']");
        const Recipe first = recipe("mine").value();
        m_user->put("mine/template.toml", "description = 'Sums'\npackages = ['bc', 'jq', 'bc']");
        QCOMPARE(recipe("mine")->hash, first.hash);

        m_user->put("mine/template.toml", "packages = ['bc', 'jq']\nstart = ['xterm']");
        QVERIFY(recipe("mine")->hash != first.hash);
        QCOMPARE(recipe("mine")->diskHash, first.diskHash);

        QSet<QString> disks{first.diskHash};
        for (const auto &[path, content] :
             {std::pair{"files/etc/.a", "1"}, {"files/etc/.a", "2"}, {"files/etc/b", ""}, {"setup.sh", "true"}}) {
            m_user->put(QString("mine/") + path, content);
            disks << recipe("mine")->diskHash;
            QCOMPARE(recipe("mine")->layers.back().hash, first.layers.back().hash);
        }
        QCOMPARE(disks.size(), 5);
    }

    void filesSavedOnWindowsGiveTheSameImage()
    {
        const auto hashWith = [this](const QByteArray &mark, const QByteArray &end) {
            m_user->put("mine/template.toml", mark + "packages = ['jq']" + end);
            m_user->put("mine/setup.sh", mark + "#!/bin/sh" + end + "true" + end);
            m_user->put("mine/files/usr/bin/tool", mark + "#!/bin/sh" + end + "true" + end);
            return recipe("mine").value().hash;
        };
        const QString clean = hashWith("", "\n");
        QCOMPARE(hashWith("\xef\xbb\xbf", "\r\n"), clean);
        QCOMPARE(hashWith("", "\r\n"), clean);
    }

    void mistakesAreNamed_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("message");
        const auto row = [](const char *content, const char *message) {
            QTest::newRow(content) << QByteArray(content) << QString(message);
        };
        row("pakages = []", "Did you mean \"packages\"?");
        row("packages = [", "template.toml:1");
        row("packages = ['--force-yes']", "is not the name of a Debian package");
        row("packages = ['jq bc']", "is not the name of a Debian package");
        row("packages = ['xterm-']", "is not the name of a Debian package");
        row("debian = 11", "debian");
        row("keyboard = 'de; id'", "is not a keyboard layout");
        row("keyboard = 'de,us'", "is not a keyboard layout");
        row("language = 'de'", "a language such as \"de_DE\"");
        row("language = \"de_DE\\n\"", "is not a language");
        row("timezone = '../../etc/shadow'", "is not a time zone");
        row("root = 1.5", "root");
        row("environment = 'A=1'", "expected a table");
        row("environment = { 'A=B' = '1' }", "a variable's name");
        row("[environment]\nextends = 'desktop'", "template.toml:2: environment.extends: below [environment]");
        row("[environment]\npackages = ['jq']", "Move it above that line");
        row("[environment]\nPYTHON = 3.10", "text in quotes");
        row("extends = 'desktp'", "Did you mean \"desktop\"?");
        row("extends = '../mine'", "There is no template");
        row("extends = ''", "name a template");
        row("extends = 'mine'", "in a circle: mine, mine");
    }

    void mistakesAreNamed()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, message);
        m_user->put("mine/template.toml", content);
        VERIFY_FAILS(recipe("mine"), message);
    }

    void aFifoAmongTheFilesIsRefused()
    {
        m_user->put("mine/template.toml", "");
        m_user->put("mine/files/plain", "");
        QCOMPARE(mkfifo(qPrintable(m_user->home().templates() + "/mine/files/fifo"), 0600), 0);
        VERIFY_FAILS(recipe("mine"), "files/fifo is not a readable file");
    }

    void progressFollowsTheBuild()
    {
        BuildMonitor monitor(recipe("code").value(), 0);
        double last = 0;
        for (const char *line :
             {"Get:1 bash", "Unpacking bash (5.2) ...", "@step packages 0000", "dlstatus:3:50.0000:Retrieving",
              "pmstatus:libc6:amd64:10.5000:Installing", "@step packages 0001", "@step template 0000"}) {
            monitor.feed(line);
            QVERIFY2(monitor.progress().fraction > last, line);
            last = monitor.progress().fraction;
        }
        QVERIFY(last < 1);
        QCOMPARE(monitor.progress().step, "Setting up minimal");
        QCOMPARE(monitor.finishedLayers(), 2U);
        monitor.feed("@step packages 0000");
        monitor.feed("\x1b[2Jfailed");
        QCOMPARE(monitor.progress().fraction, last);
        QCOMPARE(monitor.recentOutput(), visibleText("\x1b[2Jfailed"));
    }

private:
    Result<Recipe> recipe(const QString &name) const { return loadRecipe(m_user->home(), name); }

    std::unique_ptr<TemplateFolder> m_user;
};

QTEST_GUILESS_MAIN(TemplateTest)
#include "TemplateTest.moc"
