#include "StandInEngine.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "client/EngineConnection.h"
#include "policy/Policy.h"
#include "support/TestEngine.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QTabWidget>

#include <qrcodegen.hpp>

using namespace glovebox;
using namespace glovebox::test;

/// The first run, the template manager and the New dialog, on a stand-in engine.
class FormsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_engine = std::make_unique<StandInEngine>();
        listTemplates("[{'name': 'minimal', 'built_in': true, 'built': true, 'current': true, 'size': 1048576},"
                      " {'name': 'desktop', 'built_in': true},"
                      " {'name': 'code', 'built_in': true, 'built': true, 'current': false, 'size': 2048},"
                      " {'name': 'code', 'problem': 'Rename the folder.'},"
                      " {'name': 'office', 'problem': '<b>template.toml:2</b>'},"
                      " {'name': 'bank', 'built': true, 'credentials': true, 'size': 1024, 'age_ms': 259200000}]");
        setDoctor(R"(echo '{"check": "KVM", "status": "note", "detail": "It is slower."}')");
        open();
    }

    void cleanup() { m_ui.reset(); }

    void theMachineIsCheckedUntilItPasses()
    {
        QTRY_COMPARE(m_ui->text("machineStepNote"), "It has all that Glovebox needs.");
        QCOMPARE(m_ui->text("findings"), "KVM: It is slower.");
        setDoctor(
            R"(echo '{"check": "uidmap", "status": "missing", "remedy": "Run `sudo apt install uidmap`."}'; exit 1)");
        open();
        VERIFY_CONTAINS(m_ui->text("machineStepNote"), "It had all that Glovebox needs on 20");

        m_ui->click("checkMachineButton");
        QTRY_COMPARE(m_ui->text("machineStepNote"), "One thing is missing.");
        m_ui->click("copyRemedyButton");
        QCOMPARE(QApplication::clipboard()->text(), "sudo apt install uidmap");

        setDoctor("echo 'glovebox: No account.' >&2; exit 1");
        open();
        QTRY_COMPARE(m_ui->text("machineStepNote"), "The check did not finish. No account.");
        QVERIFY(QFile::remove(inHome("glovebox")));
        m_ui->click("checkMachineButton");
        QTRY_VERIFY(m_ui->text("machineStepNote").startsWith("Cannot start"));
    }

    void aDeviceIsPairedByItsCodeAndRevokedOnARealEngine()
    {
        const TestEngine engine;
        VERIFY_EXITS(engine.run({"web", "devices"}), 0);
        const auto page = finish(connectToEngine(engine.home(), "web", IfStopped::Fail)).value();
        detach(page->call("page.serve", {{"url", "https://desk.example"}}));
        m_ui.reset();
        TestWindow ui(engine.home());
        ui.trigger("showDevices");
        QTRY_VERIFY_WITH_TIMEOUT(ui.text("devicesPage").contains("https://desk.example"), 60'000);
        const auto showCode = [&ui] {
            ui.click("pairDeviceButton");
            return ui.ready<QLineEdit>("pairingLink")->text();
        };
        const auto enrol = [&page](const QString &link) {
            constexpr auto key = "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE68Xdyu_12YaHHCZUdOnHfwyX3Xiw"
                                 "Ptp1mvBSfB6mLFbyYoWsLoJqOyIdKxmBo9z2Gxq5eTA1QjNNp-21mVOcYA";
            return finish(
                page->call("page.enrol", {{"code", link.section('=', 1)}, {"credential", "AAAA"}, {"key", key}}));
        };
        ui.type("devicePerson", "Alice");
        const QString withdrawn = showCode();
        ui.click("withdrawCodeButton");
        const QString link = showCode();
        VERIFY_FAILS(enrol(withdrawn), "was used, or has expired");

        const QImage drawn = ui.ready("pairingCode")->grab().toImage();
        const auto code = qrcodegen::QrCode::encodeText(qPrintable(link), qrcodegen::QrCode::Ecc::LOW);
        const int module = drawn.width() / (code.getSize() + 8);
        const int first = (drawn.width() - module * code.getSize() + module) / 2;
        for (int y = 0; y < code.getSize(); ++y) {
            for (int x = 0; x < code.getSize(); ++x)
                QCOMPARE(drawn.pixelColor(first + x * module, first + y * module) == Qt::black, code.getModule(x, y));
        }

        VERIFY_OK(enrol(link));
        QTRY_VERIFY(ui.rows("deviceList").value(0).startsWith("Alice|") && !ui.visible("pairingCode"));
        ui.selectRow("deviceList", 0);
        ui.click("revokeDeviceButton");
        ui.click("confirmButton");
        QTRY_COMPARE_WITH_TIMEOUT(ui.rows("deviceList"), QStringList(), 60'000);
    }

    void aFailedFirstBuildSaysWhyAndCanBeTriedAgain()
    {
        m_engine->answer("template.build", failure("It failed:\n1\n2\n3\n4\n5\nNo mirror."));
        m_ui->click("buildFirstButton");
        QTRY_COMPARE(m_ui->text("buildFailure"), "It failed:\n…\n3\n4\n5\nNo mirror.");
        QCOMPARE(m_engine->calls("template.build").first(), QJsonObject({{"name", "desktop"}, {"force", false}}));

        m_engine->answer("template.build", Message());
        listTemplates("[{'name': 'desktop', 'built': true, 'current': true, 'size': 1073741824}]");
        m_ui->click("buildFirstButton");
        QTRY_COMPARE(m_ui->text("templateStepNote"), "It is ready, and takes 1 GiB.");
        QTRY_VERIFY(!m_ui->visible("buildFailure") && !m_ui->visible("buildFirstButton"));
    }

    void aFailureIsForgottenOnceAnotherHasBuiltIt()
    {
        m_engine->answer("template.build", failure("No mirror."));
        m_ui->click("buildFirstButton");
        QTRY_COMPARE(m_ui->text("buildFailure"), "No mirror.");
        listTemplates("[{'name': 'desktop', 'built': true, 'current': true}]");
        m_ui->trigger("showTemplates");
        QTRY_VERIFY(m_ui->rows("templates").value(0).startsWith("desktop|Ready"));
        QVERIFY(!m_ui->visible("buildFailure"));
    }

    void theManagerOffersWhatEachTemplateAllows()
    {
        m_ui->trigger("showTemplates");
        QTRY_COMPARE(m_ui->rows("templates"),
                     QStringList({"minimal|Ready|Built in|1 MiB|Under a day", "desktop|Not built|Built in",
                                  "code|Out of date|Built in|2 KiB|Under a day", "code|Broken|Your own",
                                  "office|Broken|Your own", "bank|Ready|Saved|1 KiB|3 days"}));
        const QStringList offers{"use build remove", "use build", "use build remove", "", "", "use remove"};
        for (int row = 0; row < offers.size(); ++row) {
            m_ui->selectRow("templates", row);
            QStringList enabled;
            for (const QString button : {"useTemplate", "build", "removeTemplate"}) {
                if (m_ui->visible(button + "Button")->isEnabled())
                    enabled += button.section("Template", 0, 0);
            }
            QCOMPARE(enabled.join(' '), offers[row]);
        }
        m_ui->selectRow("templates", 0);
        m_ui->click("buildButton");
        QTRY_COMPARE(m_engine->calls("template.build").value(0), QJsonObject({{"name", "minimal"}, {"force", true}}));

        m_engine->stop();
        QTRY_COMPARE(m_ui->text("templateDetails"), "The engine is not running.");
        QVERIFY(!m_ui->visible("buildButton")->isEnabled());
        m_engine->start();
        m_ui->ready("buildButton");
        m_ui->selectRow("templates", 5);
        m_ui->click("useTemplateButton");
        QTRY_COMPARE(m_ui->ready<QComboBox>("template")->currentText(), "bank");
        VERIFY_CONTAINS(m_ui->text("templateNote"), "logins");
    }

    void removalAsksFirst()
    {
        m_ui->trigger("showTemplates");
        QTRY_COMPARE(m_ui->rows("templates").size(), 6);
        m_ui->selectRow("templates", 5);
        m_ui->click("removeTemplateButton");
        VERIFY_CONTAINS(m_ui->text("question"), "for good");
        QTest::keyClick(m_ui->ready("question"), Qt::Key_Return);
        m_engine->answer("template.remove", failure("It is in use."));
        m_ui->click("removeTemplateButton");
        m_ui->click("confirmButton");
        QTRY_COMPARE(m_ui->text("templatesOutcome"), "It is in use.");
        QCOMPARE(m_engine->calls("template.remove"), QList{QJsonObject({{"name", "bank"}})});
    }

    void limitsAreLaidOverThePolicy()
    {
        VERIFY_OK(writeFile(inHome("mine.toml"), "name = 'bank'\n[limits]\ncpus = 3\nidle = '5m'\n"));
        m_ui->trigger("newSandbox");
        m_ui->choose("template", "office");
        QVERIFY(!m_ui->visible("createButton")->isEnabled());
        m_ui->choose("template", "minimal");
        m_ui->choose("policy", "From a file");
        m_ui->type("policyFile", inHome("mine.toml"));
        showTab(1);
        QTRY_COMPARE(m_ui->ready("limit_cpus")->property("placeholderText"), "3");
        m_ui->type("limit_memory", "4");
        showTab(2);
        m_ui->type("startPage", " a.test/login ");
        m_ui->type("allowedSites", "a.test, b.test c.test");
        m_ui->type("forwardedPorts", "3000");
        m_ui->type("givenSecrets", "login, pin");
        m_ui->click("createButton");
        QTRY_VERIFY(m_ui->text("problem").startsWith("Memory: \"4\" is not a size."));
        m_ui->type("limit_memory", "4 gb");
        m_ui->type("limit_cpus", "1\"#");
        m_ui->click("createButton");
        QTRY_COMPARE(m_ui->text("problem"), "Processors: Expected a whole number from 1 to 64.");
        QCOMPARE(m_engine->calls("sandbox.create").size(), 0);

        m_engine->answer("sandbox.create", Message{someSandbox("one")});
        m_ui->type("limit_cpus", " ");
        m_ui->type("limit_lifetime", "1 h 30 min");
        m_ui->click("createButton");
        QTRY_VERIFY(!m_ui->visible("newSandboxDialog"));
        const QJsonObject sent = m_engine->calls("sandbox.create").first();
        const auto policy = PolicySource::fromJson(sent["policy"].toObject()).and_then(Policy::parse).value();
        QCOMPARE(policy->name(), "bank");
        QCOMPARE(policy->limits().memory, 4'000'000'000);
        QCOMPARE(policy->limits().cpus, 3);
        QVERIFY(policy->limits().lifetime == 90min && policy->limits().idle == 5min);
        QCOMPARE(sent["allow"], json("['a.test', 'b.test', 'c.test']"));
        QCOMPARE(sent["open"], "a.test/login");
        QCOMPARE(sent["secrets"], json("['login', 'pin']"));
        QCOMPARE(sent["forward"], json("['3000']"));
        QVERIFY(!sent.contains("judge") && !sent.contains("picture"));

        m_ui->trigger("newSandbox");
        QCOMPARE(m_ui->ready<QComboBox>("template")->currentText(), "minimal");
        QCOMPARE(m_ui->ready<QComboBox>("policy")->currentText(), "standard");
        QVERIFY(m_ui->ready<QComboBox>("policy")->findText("mine.toml") > 0);
    }

    void theNewDialogIsFilledInByKeyboard()
    {
        m_engine->answer("sandbox.create", Message{someSandbox("one")});
        m_ui->trigger("newSandbox");
        QWidget *dialog = m_ui->ready("createButton")->window();
        dialog->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(dialog));
        for (const char *name : {"task", "template", "policy", "editPolicyButton", "screenSize", "labels", "unattended",
                                 "keepDisk", "cancelButton", "createButton"}) {
            QCOMPARE(QApplication::focusWidget()->objectName(), name);
            QTest::keyClick(dialog->windowHandle(), Qt::Key_Tab);
        }
        QTest::keyClick(dialog->windowHandle(), Qt::Key_Return);
        QTRY_COMPARE(m_engine->calls("sandbox.create").size(), 1);
    }

private:
    QString inHome(const QString &name) const { return m_engine->home().data + '/' + name; }
    void listTemplates(const QString &list) { m_engine->answer("template.list", Message{{{"templates", json(list)}}}); }
    void showTab(int tab) { m_ui->ready<QTabWidget>("newSandboxTabs")->setCurrentIndex(tab); }

    void open()
    {
        m_ui.reset();
        m_ui = std::make_unique<TestWindow>(m_engine->home(), inHome("glovebox"), inHome("window.ini"));
    }

    void setDoctor(const QByteArray &script)
    {
        VERIFY_OK(writeFile(inHome("glovebox"), "#!/bin/sh\n" + script + '\n'));
        QVERIFY(QFile::setPermissions(inHome("glovebox"), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner));
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(FormsTest)
#include "FormsTest.moc"
