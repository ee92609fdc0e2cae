// The parts of CDP that need no browser. browser-agents.test.mjs has the real clients.

#include "action/Description.h"
#include "cdp/CommandReader.h"
#include "cdp/Downloads.h"
#include "http/WebSocket.h"
#include "policy/CdpOffer.h"
#include "support/Check.h"
#include "support/PieceStream.h"
#include "support/Policies.h"
#include "support/Property.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

/// Single quotes stand for double ones.
CdpMessage message(QByteArray json)
{
    return CdpMessage::parse(json.replace('\'', '"')).value();
}

CdpMessage command(const QByteArray &method, const QByteArray &params)
{
    return message("{'id': 1, 'sessionId': 'S', 'method': '" + method + "', 'params': " + params + '}');
}

QString meaningOf(const CommandReader &reader, const CdpMessage &given)
{
    const CommandMeaning meaning = reader.read(given).value();
    return meaning.step ? describe(*meaning.step, {}).summary : meaning.bookkeeping ? "logged" : "passed";
}

struct Recording : PieceStream {
    using PieceStream::PieceStream;
    Task<Result<>> write(QByteArray bytes) override
    {
        written += bytes;
        co_return {};
    }
    QByteArray written;
};

} // namespace

class CdpTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void itIsOffWhereAScriptWouldPassThePolicy_data()
    {
        QTest::addColumn<QString>("toml");
        QTest::addColumn<bool>("isOn");
        const auto row = [](const QString &toml, bool isOn) {
            QTest::newRow(qPrintable(toml.simplified())) << toml << isOn;
        };
        for (const QString &name : builtInPolicyNames())
            row(formatted("extends = '%1'", name), true);
        for (const QString own :
             {"network.default = 'deny'", "rule = [{on = 'request', method = 'PUT', verdict = 'deny'}]",
              "files.to_guest = 'allow'", "tools.editor = false"})
            row("extends = 'standard'\n" + own, true);
        QStringList guards{"tools.bash = false", "clicks.unreadable = 'ask'", "files.from_guest = 'deny'",
                           "clipboard.max_size = '1KiB'", "rule = [{on = 'click', pack = ['pay'], verdict = 'deny'}]"};
        for (const char *kind : {"click", "key", "type", "command", "clipboard", "file"})
            guards += formatted("rule = [{on = '%1', match = 'a', verdict = 'ask'}]", kind);
        for (const QString &guard : std::as_const(guards)) {
            row("extends = 'dev'\n" + guard, false);
            row("extends = 'standard'\n" + guard, false);
            row("extends = 'standard'\ntools.cdp = true\n" + guard, true);
        }
        row("extends = 'observe'\ntools.cdp = false", false);
    }

    void itIsOffWhereAScriptWouldPassThePolicy()
    {
        QFETCH(QString, toml);
        QFETCH(bool, isOn);
        const auto policy = policyFrom(toml);
        QCOMPARE(!refusalOfCdp(*policy), isOn);
        QCOMPARE(!refusalOfCdp(*policyFrom(policy->resolvedText())), isOn);
    }

    void commandsAreToldApart_data()
    {
        QTest::addColumn<QByteArray>("method");
        QTest::addColumn<QByteArray>("params");
        QTest::addColumn<QString>("meaning");
        const auto row = [](const QByteArray &method, const QByteArray &params, const QString &meaning) {
            QTest::newRow(method + params) << method << params << meaning;
        };
        row("DOM.getDocument", "{}", "passed");
        row("Storage.setCookies", "{'cookies': []}", "logged");
        row("Future.method", "{}", "logged");
        row("DOM.removeNode", "{'nodeId': 3}", "Change the page with DOM.removeNode");
        row("Page.navigate", "{'url': 'a\\u202eb'}", R"(Go to "a\u{202e}b")");
        row("Debugger.evaluateOnCallFrame", "{'expression': 'pay()'}", "Run the script \"pay()\"");
        row("Runtime.evaluate", "{'expression': 'pay()', 'contextId': 7}", "logged");
        row("Runtime.evaluate", "{'expression': 'pay()', 'contextId': 8}", "Run the script \"pay()\"");
        row("Input.dispatchKeyEvent", "{'type': 'keyDown', 'key': 'a', 'text': 'a'}", "Type \"a\"");
        row("Input.dispatchKeyEvent", "{'type': 'keyDown', 'key': 'a'}", "passed");
        row("Input.dispatchKeyEvent", "{'type': 'keyUp', 'key': 'a', 'text': 'a'}", "passed");
        row("Input.dispatchKeyEvent", "{'type': 'rawKeyDown', 'key': 'a', 'modifiers': 2}", "Press ctrl+a");
        row("Input.dispatchKeyEvent", "{'type': 'keyDown', 'key': 'Enter', 'text': '\\r'}", "Press Return");
        row("Input.dispatchMouseEvent", "{'type': 'mousePressed', 'button': 'right'}", "Right-click");
        row("Input.dispatchMouseEvent", "{'type': 'mouseWheel'}", "Scroll the page");
        row("Input.futureGesture", "{}", "Send Input.futureGesture");
        // As Playwright wrote it before 1.66.
        row("Runtime.callFunctionOn",
            "{'functionDeclaration': '(utilityScript, ...args) => utilityScript.evaluate(...args)', 'objectId': "
            "'1.7.2', 'arguments': [{}, {}, {}, {'value': 'f'}, {'value': 1}, {'value': {'a': [{'o': [{'k': 'name', "
            "'v': '../a'}, {'k': 'buffer', 'v': 'aGk='}]}]}}]}",
            "Upload \".._a\"");
    }

    void commandsAreToldApart()
    {
        QFETCH(QByteArray, method);
        QFETCH(QByteArray, params);
        QFETCH(QString, meaning);
        CommandReader reader;
        reader.follow(message("{'sessionId': 'S', 'method': 'Runtime.executionContextCreated', 'params': {'context': "
                              "{'id': 7, 'name': '__playwright_utility_world_1'}}}"));
        QCOMPARE(meaningOf(reader, command(method, params)), meaning);
    }

    void aDisguisedScriptIsLoggedWhole()
    {
        for (const QByteArray source :
             {"(injected) => pay()", "pay(); // return injected.selectOptions(node",
              "(utilityScript, ...handles) => utilityScript.evaluate(pay(), true, \\'1\\', [], handles)",
              "1\\n//# sourceURL=pptr:internal\\u2028pay()"}) {
            const CommandMeaning meaning =
                CommandReader().read(command("Runtime.evaluate", "{'expression': '" + source + "'}")).value();
            VERIFY_CONTAINS(meaning.step ? describe(*meaning.step, {}).text.raw() : *meaning.bookkeeping, "pay()");
        }
    }

    void noCommandGoesRoundTheChecks()
    {
        VERIFY_OK(command("Page.enable", "{}").checkCommand());
        VERIFY_FAILS(command("Target.sendMessageToTarget", "{}").checkCommand(), "is not passed on");
        VERIFY_FAILS(command("Target.exposeDevToolsProtocol", "{}").checkCommand(), "is not passed on");
        VERIFY_FAILS(command("Page.enable\\n", "{}").checkCommand(), "\"method\"");
        for (const QByteArray id : {"'1'", "1.5", "4294967297", "-1000000001"})
            VERIFY_FAILS(message("{'method': 'Page.enable', 'id': " + id + '}').checkCommand(), "\"id\"");
        // As Chromium and the clients read it.
        QCOMPARE(message("{'method': 'Page.enable', 'method': 'Page.close'}").method(), "Page.close");
    }

    void aDownloadNamesNothingOnTheClientsMachine()
    {
        const auto passed = [](const QByteArray &guid) {
            return withHarmlessDownloadNames(message("{'method': 'Browser.downloadWillBegin', 'params': {'guid': '" +
                                                     guid + "', 'suggestedFilename': '../x', 'filePath': '/x'}}"));
        };
        const QByteArray guid(36, 'a');
        QVERIFY(!passed("../../home/me/.ssh/id_ed25519"));
        QCOMPARE(message(passed(guid)->bytes).params(),
                 (QJsonObject{{"guid", QString(guid)}, {"suggestedFilename", ".._x"}}));
        QVERIFY(!withHarmlessDownloadNames(message("{'method': ['Browser.downloadWillBegin']}")));
        QCOMPARE(plainFileName(".."), "_");
        const CdpMessage given = command("Browser.setDownloadBehavior", "{'behavior': 'allow', 'downloadPath': '/x'}");
        QCOMPARE(message(withDownloadsInGuest(given).bytes).params(), (QJsonObject{{"behavior", "default"}}));
    }

    void aWebSocketCarriesAnyMessageInAnyPieces()
    {
        QVERIFY(holds([] {
            const qsizetype size = *rc::gen::element(0, 1, 125, 126, 65'535, 65'536) + *rc::gen::inRange(0, 3);
            const QByteArray sent(size, *rc::gen::arbitrary<char>());
            const bool toServer = *rc::gen::arbitrary<bool>();
            const auto wire = std::make_shared<Recording>(QByteArrayList());
            using enum WebSocket::Role;
            RC_ASSERT(atOnce(WebSocket(wire, toServer ? Client : Server, 0).send(sent)).has_value());
            const qsizetype cut = *rc::gen::inRange<qsizetype>(1, std::min<qsizetype>(wire->written.size(), 16));
            WebSocket receiver(
                std::make_shared<PieceStream>(QByteArrayList{wire->written.left(cut), wire->written.mid(cut)}),
                toServer ? Server : Client, size);
            RC_ASSERT(atOnce(receiver.receive()).value() == sent);
        }));
    }

    void aWebSocketJoinsFragmentsAndRefusesWhatIsMalformed()
    {
        std::shared_ptr<Recording> wire;
        const auto receive = [&wire](const char *hex) {
            wire = std::make_shared<Recording>(QByteArrayList{QByteArray::fromHex(hex)});
            WebSocket socket(wire, WebSocket::Role::Server, 4);
            return atOnce(socket.receive());
        };
        QCOMPARE(receive("0182 01020304 6060  8981 00000000 70  8081 00000000 63").value(), "abc");
        QCOMPARE(wire->written.toHex(), "8a0170");
        VERIFY_FAILS(receive("8101 61"), "malformed");
        VERIFY_FAILS(receive("c181 00000000 61"), "malformed");
        VERIFY_FAILS(receive("8081 00000000 61"), "out of place");
        VERIFY_FAILS(receive("81ff ffffffffffffffff"), "over the limit");
        VERIFY_FAILS(receive("0183 00000000 616161  8082"), "over the limit");
        VERIFY_FAILS(receive("8183 00000000 61"), "ended");
    }
};

QTEST_GUILESS_MAIN(CdpTest)
#include "CdpTest.moc"
