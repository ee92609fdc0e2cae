#include "TestWindow.h"
#include "base/Json.h"
#include "policy/PolicyEdit.h"
#include "support/TemplateFolder.h"
#include "support/TestEngine.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QMenu>
#include <QTabWidget>

using namespace glovebox;
using namespace glovebox::test;

/// From the first run to a sandbox with an edited policy, with the real command, engine, builds and a VM.
class RealFormsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        putTemplateFile(m_engine.home(), "forms-slow/template.toml", "");
        putTemplateFile(m_engine.home(), "forms-slow/setup.sh", "sleep 300\n");
        putTemplateFile(m_engine.home(), "forms-quick/template.toml", "[environment]\nFORMS = 'yes'\n");
        putTemplateFile(m_engine.home(), "forms-wrong/template.toml", "pakages = []\n");
        // For the commands that the window runs.
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine.home().data));
        VERIFY_EXITS(m_engine.run({"serve", "--on-demand"}), 0);
        m_ui = std::make_unique<TestWindow>(m_engine.home(), GLOVEBOX_BIN_DIR "/glovebox");
    }

    void theMachinePassesAndTheDesktopIsReady()
    {
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("machineStepNote"), "It has all that Glovebox needs.", timeout);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("templateStepNote").startsWith("It is ready"), timeout);
    }

    void eachClientGetsItsSettings()
    {
        m_ui->click("connectAgentButton");
        m_ui->choose("policy", "locked");
        m_ui->click("copySettingsButton");
        const QJsonValue copied = parseJson(QApplication::clipboard()->text().toUtf8()).value_or(QJsonValue());
        QCOMPARE(copied.toObject(), m_engine.run({"mcp", "--print-config", "--policy", "locked", "--json"}).json());
        m_ui->choose("client", "Claude Code");
        QVERIFY(m_ui->text("clientSettings").startsWith("claude mcp add-json glovebox "));
        m_ui->choose("client", "Codex");
        QCOMPARE(m_ui->text("clientPlace"), "In ~/.codex/config.toml");
        QVERIFY(m_ui->text("clientSettings").startsWith("[mcp_servers.glovebox]\n"));

        m_ui->choose("policy", "From a file");
        m_ui->type("policyFile", m_engine.writeFile("wrong.toml", "[netwrok]"));
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("policyNote").contains("netwrok"), timeout);
        QVERIFY(!m_ui->visible("copySettingsButton")->isEnabled());
        m_ui->click("closeConnectButton");
    }

    void aBuildOutlivesItsDialogAndCanBeCancelled()
    {
        m_ui->trigger("showTemplates");
        select("forms-wrong");
        VERIFY_CONTAINS(m_ui->text("templateDetails"), "pakages");
        select("forms-slow");
        m_ui->click("buildButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("buildStep").contains(QRegularExpression("Unpacking|Setting up")), timeout);
        m_ui->click("closeTemplatesButton");
        m_ui->window().close();
        m_ui->ready("question");
        VERIFY_CONTAINS(m_ui->text("question"), "The build of the template forms-slow stops.");
        m_ui->click("declineButton");
        m_ui->trigger("showTemplates");
        select("forms-slow");
        VERIFY_CONTAINS(rowOf("forms-slow"), "Building");
        m_ui->click("cancelBuildButton");
        QTRY_COMPARE_WITH_TIMEOUT(rowOf("forms-slow"), "forms-slow|Not built|Your own", timeout);
        QVERIFY(!m_ui->visible("buildFailure"));
    }

    // One build runs at a time, so this one also shows that the other has stopped.
    void aTemplateIsBuiltAndRemoved()
    {
        select("forms-quick");
        m_ui->click("buildButton");
        QTRY_VERIFY_WITH_TIMEOUT(rowOf("forms-quick").contains("|Ready|"), timeout);
        m_ui->click("removeTemplateButton");
        m_ui->click("confirmButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("templatesOutcome"), "The image of forms-quick was removed.", timeout);
        QTRY_COMPARE_WITH_TIMEOUT(rowOf("forms-quick"), "forms-quick|Not built|Your own", timeout);
    }

    void aLimitOfTheNewDialogIsEnforced()
    {
        select("minimal");
        m_ui->click("useTemplateButton");
        m_ui->ready<QTabWidget>("newSandboxTabs")->setCurrentIndex(1);
        m_ui->type("limit_actions", "1");
        m_ui->click("createButton");
        QTRY_COMPARE_WITH_TIMEOUT(sandbox().value("state"), "running", timeout);
        QCOMPARE(sandbox().value("template"), "minimal");
        QCOMPARE(sandbox().value("policy"), "standard");
        VERIFY_EXITS(type("a"), 0);
        VERIFY_EXITS(type("b"), 3);
    }

    void theEditorsTextIsAppliedToTheSandbox()
    {
        m_ui->trigger("editPolicy");
        const std::unique_ptr<QWidget> editor(m_ui->ready("policyWindow"));
        m_ui->ready<PolicyEdit>("policyText")
            ->setPlainText("[[rule]]\non = 'type'\nmatch = 'x'\nverdict = 'deny'\nreason = 'No crosses.'\n");
        auto *menu = editor->findChild<QMenu *>("applyMenu");
        QTRY_VERIFY_WITH_TIMEOUT(menu->menuAction()->isEnabled(), timeout);
        const auto listsASandbox = [menu] {
            menu->popup({});
            menu->close();
            return menu->actions().first()->isEnabled();
        };
        QTRY_VERIFY_WITH_TIMEOUT(listsASandbox(), timeout);
        menu->actions().first()->trigger();
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("policyNotice").endsWith("now has this policy."), timeout);
        VERIFY_CONTAINS(type("x").all(), "No crosses.");
        VERIFY_EXITS(type("c"), 0);
    }

    void cleanupTestCase() { m_ui.reset(); }

private:
    static constexpr int timeout = 180'000;

    QJsonObject sandbox() const { return m_engine.run({"list", "--json"}).json(); }

    Ran type(const QString &text) const
    {
        return m_engine.act(sandbox().value("id").toString(), QJsonObject{{"action", "type"}, {"text", text}});
    }

    QString rowOf(const QString &name) const { return m_ui->rows("templates").filter(name + '|').value(0); }

    void select(const QString &name)
    {
        QTRY_VERIFY_WITH_TIMEOUT(!rowOf(name).isEmpty(), timeout);
        m_ui->selectRow("templates", static_cast<int>(m_ui->rows("templates").indexOf(rowOf(name))));
    }

    TestEngine m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(RealFormsTest)
#include "RealFormsTest.moc"
