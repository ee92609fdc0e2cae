// The exports and the report, through the real program.

#include "action/Gestures.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "support/FileContent.h"
#include "support/TestEngine.h"
#include "support/WrittenSession.h"

#include <QDir>
#include <QTcpServer>

#include <unistd.h>

using namespace glovebox;
using namespace glovebox::test;

class ExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void trajectoriesComeBackWithTheirRefusals_data()
    {
        QTest::addColumn<QString>("format");
        QTest::newRow("atif") << "atif";
        QTest::newRow("osworld") << "osworld";
    }

    void trajectoriesComeBackWithTheirRefusals()
    {
        QFETCH(QString, format);
        const QString session = shopSession();
        const QString folder = scratchPath(format);
        VERIFY_EXITS(m_engine.run({"export", session, folder, "--format", format}), 0);
        const Ran imported = m_engine.run({"import", folder});
        VERIFY_EXITS(imported, 0);
        const QString id = imported.out.trimmed();
        for (const char *field : {"gestures", "outcome"})
            QCOMPARE(fieldOfEvents(id, "action", field), fieldOfEvents(session, "action", field));
        QCOMPARE(fieldOfEvents(id, "verdict", "rule"), fieldOfEvents(session, "verdict", "rule"));
        auto reader = SessionReader::open(sessionPath(m_engine.home().sessions(), id));
        VERIFY_OK(reader);
        QCOMPARE(reader->image(fieldOfEvents(id, "result", "picture").first()).value(), filledScreen(Qt::blue));
        QCOMPARE(m_engine.events(id).first()["task"], "Buy a lamp");
    }

    void exportsHaveTheirFormatsShape()
    {
        const QString session = shopSession();
        const QDir folder(scratchPath("shapes"));
        VERIFY_EXITS(m_engine.run({"export", session, folder.filePath("run.json"), "--format", "atif"}), 0);
        const QJsonArray steps = parseJsonObject(contentOf(folder.filePath("run.json")))->value("steps").toArray();
        for (qsizetype index = 0; index < steps.size(); ++index)
            QCOMPARE(steps[index][u"step_id"].toInt(), index + 1);
        const QJsonValue call = steps[1][u"tool_calls"][0];
        const QJsonValue result = steps[1][u"observation"]["results"][0];
        QCOMPARE(call["arguments"], json("{'action':'left_click','coordinate':[300,200]}"));
        QCOMPARE(result["source_call_id"], call["tool_call_id"]);
        QCOMPARE(QImage(folder.filePath(result["content"][0]["source"]["path"].toString())).pixelColor(0, 0), Qt::blue);

        // Python's own parser reads what OSWorld would run: the refused step must hold no statement.
        VERIFY_EXITS(m_engine.run({"export", session, folder.path(), "--format", "osworld"}), 0);
        const Ran python = runTool("python3", {"-c",
                                               "import ast, json, sys\nfor row in open(sys.argv[1]):\n"
                                               "  print(ascii(ast.unparse(ast.parse(json.loads(row)['action']))))",
                                               folder.filePath("traj.jsonl")});
        QCOMPARE(python.all(), "'pyautogui.click(x=300, y=200)'\n'pyautogui.write(\"it\\'s \\U0001f600\")'\n''\n''\n");

        QCOMPARE(m_engine.run({"export", session, "-", "--format", "jsonl"}).out,
                 m_engine.run({"log", session, "--json"}).out);

        const QJsonValue log = m_engine.run({"export", session, "-", "--format", "har"}).json()["log"];
        QCOMPARE(log["version"], "1.2");
        QCOMPARE(log["entries"][0]["request"]["url"], "https://shop.test/a%20b?q=x%26y");
        QCOMPARE(log["entries"][0]["response"]["status"], 200);
        QCOMPARE(log["entries"][0]["response"]["content"]["text"], "<p>Lamps</p>");
        QCOMPARE(log["entries"][0]["time"], log["entries"][0]["timings"]["wait"]);
        QCOMPARE(log["entries"][1]["request"]["postData"]["params"], json("[{'name':'amount','value':'5'}]"));
        VERIFY_CONTAINS(log["entries"][1]["response"]["_error"].toString(), "Blocked");
        VERIFY_CONTAINS(m_engine.run({"export", session, "-", "--format", "htlm"}).err, "Did you mean \"html\"?");
    }

    void theVideoShowsTheScreensInOrder()
    {
        const QString session = shopSession();
        const QString video = scratchPath("-a:film.mp4");
        VERIFY_EXITS(m_engine.run({"export", session, video, "--format", "video"}), 0);
        const Ran decoded = runTool("ffmpeg", {"-v", "error", "-i", "file:" + video, "-vf", "scale=1:1", "-f",
                                               "rawvideo", "-pix_fmt", "rgb24", "-"});
        VERIFY_EXITS(decoded, 0);
        const auto isBright = [&decoded](qsizetype at) { return quint8(decoded.out.at(at)) > 200; };
        QVERIFY(isBright(1) && !isBright(2));
        QVERIFY(isBright(decoded.out.size() - 1) && !isBright(decoded.out.size() - 2));
        // The session lasts over 20 seconds, most of them idle.
        QVERIFY(decoded.out.size() / 3 < 100);
        VERIFY_CONTAINS(m_engine.run({"export", session, scratchPath("film.avi"), "--format", "video"}).err,
                        "ends in .mp4");
    }

    void theVideoKeepsTimesAndColoursWithFewFrames()
    {
        const QSize size(65, 49);
        WrittenSession session({}, {{"screen", "65x49"}});
        const QList<QColor> colors{0xc83214, 0x1e78dc, 0x28b45a};
        for (const QColor &color : colors) {
            session.show(filledScreen(color, size));
            session.add({EventKind::Warning});
        }
        const QString video = scratchPath("times.mp4");
        VERIFY_EXITS(m_engine.run({"export", session.end(), video, "--format", "video"}), 0);
        QCOMPARE(runTool("ffprobe", {"-v", "error", "-show_entries", "packet=pts_time", "-of", "csv=p=0", video}).out,
                 "0.000000\n1.000000\n2.000000\n3.400000\n");
        const QByteArray frames = runTool("ffmpeg", {"-v", "error", "-i", video, "-vsync", "passthrough", "-f",
                                                     "rawvideo", "-pix_fmt", "rgb24", "-"})
                                      .out;
        constexpr qsizetype frameBytes = qsizetype(66) * 50 * 3;
        QCOMPARE(frames.size(), 4 * frameBytes);
        for (qsizetype index = 0; index < colors.size(); ++index) {
            // The last pixel is in the corner that was added to make the sides even.
            const QByteArray corner = frames.mid((index + 1) * frameBytes - 3, 3);
            const QColor color = colors[index];
            QCOMPARE_LT(std::abs(uchar(corner[0]) - color.red()) + std::abs(uchar(corner[1]) - color.green()) +
                            std::abs(uchar(corner[2]) - color.blue()),
                        15);
        }
    }

    void aReportHoldsEachPictureOnce()
    {
        WrittenSession session;
        session.show(filledScreen(Qt::red));
        for (const Qt::GlobalColor color : {Qt::red, Qt::blue, Qt::red, Qt::green}) {
            const qint64 seq = session.add({EventKind::Action, {{"type", "click"}}});
            session.show(filledScreen(color));
            session.add({EventKind::Result, {{"status", "done"}}, {}, pngOf(filledScreen(color)), seq});
        }
        const QString report = m_engine.run({"export", session.end(), "-", "--format", "html"}).out;
        QCOMPARE(report.count("<symbol "), 3);
        QString shown;
        for (const QString &rest : report.split("<use href='#p").sliced(1))
            shown += rest[0];
        QCOMPARE(shown, "1122113");
    }

    void aReportFullOfMarkupRunsNoScriptAndFetchesNothing()
    {
        QTcpServer server;
        QVERIFY(server.listen(QHostAddress::LocalHost));
        const QString script = "document.documentElement.dataset.ran=1";
        const QString attack =
            formatted("<script>%1</script><img src=http://127.0.0.1:%2/ onerror=%1>", script, server.serverPort());
        const QString markup = "'\"></title></style></pre></svg>-->" + attack + "\x1b[2J\u202e%1";
        QMap<QString, QString> texts;
        for (const char *name : {"task", "labels", "policy_text", "summary", "text", "claim", "label", "note",
                                 "message", "command", "files", "host", "url", "reason", "unread", "processes"})
            texts[name] = markup;
        QJsonObject facts;
        for (const char *name : {"id", "template", "policy", "rule", "by", "type", "subject", "speaker", "state",
                                 "reason", "imported_from"})
            facts[name] = markup;
        facts["points"] = facts["target"] = QJsonArray{markup, markup, markup, markup};
        WrittenSession session(texts, facts);
        session.show(filledScreen(Qt::white));
        for (const QString &kind :
             QString("action exec transfer claim network network.held control guest.report").split(' ') +
                 QStringList{markup}) {
            const qint64 seq = session.add({EventKind::named(kind), facts, texts});
            session.add({EventKind::Decision, facts, texts, {}, seq});
            session.add({EventKind::Result, {{"status", "refused"}}, texts, pngOf(filledScreen(Qt::red)), seq});
        }
        const QString report = m_engine.run({"export", session.end(), "-", "--format", "html"}).out;
        QVERIFY(!report.contains('\x1b') && !report.contains(u'\u202e'));

        // The escaping and the page's policy must each suffice, and without both the attack must show.
        const QString unguarded = QString(report).replace("Content-Security-Policy", "none");
        const QString escapedAlone = inBrowser(unguarded);
        VERIFY_CONTAINS(escapedAlone, "&lt;script&gt;" + script);
        QVERIFY(!escapedAlone.contains("data-ran") && !escapedAlone.contains("<script"));
        const QString policyAlone = inBrowser(QString(report).replace("<main>", attack));
        QVERIFY(policyAlone.contains("<script") && !policyAlone.contains("data-ran"));
        QVERIFY(!server.hasPendingConnections());
        connect(&server, &QTcpServer::newConnection, &server, [&server] { server.close(); });
        VERIFY_CONTAINS(inBrowser(QString(unguarded).replace("<main>", attack)), "data-ran");
        QVERIFY(!server.isListening());
    }

    void theReportMarksClicksAndRefusals()
    {
        const QString report = m_engine.run({"export", shopSession(), "-", "--format", "html"}).out;
        VERIFY_CONTAINS(report, "<h1>Buy a lamp</h1>");
        VERIFY_CONTAINS(report, "<b>Intact.</b> Signed with a key that");
        VERIFY_CONTAINS(report, "<li class='refused'><b>1</b>Refused</li>");
        VERIFY_CONTAINS(report, "<circle cx='300' cy='200'");
        QCOMPARE(report.count("<image "), 2);
    }

private:
    static Ran runTool(const QString &program, const QStringList &arguments)
    {
        QProcess process;
        process.start(findProgram(program), arguments);
        return waitForExit(process);
    }

    QString scratchPath(const QString &name)
    {
        return QFileInfo(m_engine.writeFile("scratch", {})).dir().filePath(name);
    }

    QStringList fieldOfEvents(const QString &session, const QString &kind, const QString &field)
    {
        QStringList values;
        for (const QJsonObject &event : m_engine.events(session, kind))
            values += event[field].toString();
        return values;
    }

    QString shopSession()
    {
        WrittenSession session({{"task", "Buy a lamp"}});
        session.show(filledScreen(Qt::green));
        session.act(actionOf(gesture::Click{QPoint(300, 200)}), {.picture = filledScreen(Qt::blue)});
        session.show(filledScreen(Qt::blue));
        const qint64 page = session.request("GET https://shop.test/a b", "allow", "network.allow",
                                            json("[{'name':'q','value':'x&y'}]"));
        session.add(
            {EventKind::NetworkBody, {{"direction", "reply"}, {"bytes", 12}}, {{"body", "<p>Lamps</p>"}}, {}, page});
        session.add({.kind = EventKind::NetworkResult, .facts = {{"status", 200}}, .action = page});
        session.act(actionOf(gesture::Type{UntrustedText("it's 😀")}), {"ask", "typing", "approved"});
        session.act(actionOf(gesture::Type{UntrustedText("x\nimport os")}), {"ask", "payment", "denied"});
        session.request("POST https://bank.test/pay", "deny", "network.default",
                        json("[{'name':'amount','value':'5'}]"));
        session.act(actionOf(gesture::Shell{UntrustedText("ls\nid"), 5s}));
        return m_engine.writeFile("shop.sqlite", contentOf(session.end()));
    }

    /// The page as Chromium holds it once it has loaded. No name resolves there.
    QString inBrowser(const QString &page)
    {
        const QTemporaryDir profile;
        QStringList arguments{"--headless",
                              "--disable-gpu",
                              "--disable-quic",
                              "--no-first-run",
                              "--disable-sync",
                              "--disable-background-networking",
                              "--disable-component-update",
                              "--no-proxy-server",
                              "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                              "--user-data-dir=" + profile.path(),
                              "--dump-dom",
                              "file://" + m_engine.writeFile("report.html", page.toUtf8())};
        if (geteuid() == 0)
            arguments.prepend("--no-sandbox");
        const Ran ran = runTool("chromium", arguments);
        return ran.out.isEmpty() ? ran.err : ran.out;
    }

    TestEngine m_engine;
};

QTEST_GUILESS_MAIN(ExportTest)
#include "ExportTest.moc"
