#include "base/Files.h"
#include "base/Units.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

/// The shell, the editor and the code runner, in one `code` sandbox.
class ToolsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        m_sandbox = m_engine.newSandbox({"--template", "code"});
        QVERIFY(!m_sandbox.isEmpty());
    }

    void theShellKeepsItsState()
    {
        bash("cd /tmp; name=kept; greet() { printf '%s' \"$name in $PWD as $USER\"; }; sleep 600 &");
        for (const char *mistake : {"echo \"open", "echo 'open", "echo $(", "if then", "echo $((1/0))", "cat <<END"})
            VERIFY_CONTAINS(bash(mistake), "[stderr]");
        QCOMPARE(bash("cat; greet"), "kept in /tmp as user");
        QCOMPARE(bash("printf 'caf\\xe9'; echo oops >/dev/stderr; false"),
                 "caf\ufffd\n[stderr]\noops\n[exit status 1]");
    }

    void theShellBoundsOutput()
    {
        const QString text = bash("seq 200000");
        QVERIFY(text.size() <= 32 * KiB);
        QVERIFY(text.startsWith("1\n2\n") && text.endsWith("\n200000\n"));
        VERIFY_CONTAINS(text, "bytes left out");
    }

    void aTimeOutEndsTheCommandAndSparesEarlierJobs()
    {
        VERIFY_CONTAINS(tool("bash", {{"command", "sleep 700 | cat; touch /tmp/late"}, {"timeout", 1}}), "timed out");
        QCOMPARE(bash("pgrep -a sleep | cut -d' ' -f2-; ls /tmp/late 2>/dev/null; true"), "sleep 600\n");
        VERIFY_CONTAINS(bash("exit 3"), "[exit status 3]");
        bash("name=lost");
        tool("bash", {{"restart", true}});
        QCOMPARE(bash("echo \"[$name]\""), "[]\n");
    }

    void theEditorChangesOnlyWhatItIsTold()
    {
        const QString path = "/home/user/notes/a.txt";
        VERIFY_CONTAINS(edit("create", path, {{"file_text", "x"}}), "created");
        VERIFY_CONTAINS(edit("create", path, {{"file_text", "y"}}), "already exists");
        inGuest("printf '\\tone\\r\\ncaf\\xe9\\r\\ntwo\\r\\n' >" + path);
        edit("str_replace", path, {{"old_str", "two\n"}, {"new_str", "2\n3\n"}});
        edit("insert", path, {{"insert_line", 0}, {"insert_text", "zero"}});
        QCOMPARE(inGuest("cat -v " + path), "zero^M\n\tone^M\ncafM-i^M\n2^M\n3^M\n");
        QVERIFY(edit("view", path, {{"view_range", QJsonArray{4, -1}}}).endsWith(":\n     4\t2\n     5\t3\n"));
        edit("undo_edit", path);
        QCOMPARE(inGuest("head -c 4 " + path + "; stat -c ' %U' " + path), "\tone user\n");
        VERIFY_CONTAINS(edit("view", "/home/user"), "/home/user/notes/\n/home/user/notes/a.txt\n");
    }

    void theEditorRefusesWithAReason()
    {
        inGuest("mkfifo /tmp/fifo; seq 100000 >/tmp/long");
        VERIFY_CONTAINS(edit("view", "/tmp/fifo"), "not a regular file");
        VERIFY_CONTAINS(edit("view", "/dev/zero"), "not a regular file");
        VERIFY_CONTAINS(edit("view", "/etc/shadow"), "Permission denied");
        VERIFY_CONTAINS(edit("create", "/etc/new", {{"file_text", ""}}), "Permission denied");
        VERIFY_CONTAINS(edit("view", "long"), "must be absolute");
        VERIFY_CONTAINS(edit("view", "/tmp/none"), "does not exist");
        VERIFY_CONTAINS(edit("view", "/tmp/long", {{"view_range", QJsonArray{5, 2}}}), "from 1 to 100000");
        VERIFY_CONTAINS(edit("view", "/tmp/long"), "response clipped");
    }

    void languagesShareTheWorkFolder()
    {
        QCOMPARE(run("python", "import sys; open('n', 'w').write(input() + sys.argv[1])",
                     {{"stdin", "4"}, {"args", QJsonArray{"2"}}}),
                 "(no output)");
        QCOMPARE(run("javascript", "import fs from 'fs';\nconsole.log(await fs.promises.readFile('n', 'utf8'))"),
                 "42\n");
        QCOMPARE(run("shell", "cat n; exit 7"), "42\n[exit status 7]");
        QCOMPARE(inGuest("cat /work/n"), "42");
    }

    void theJailHasWalls()
    {
        const QString report = run("shell", "touch /tmp/left; sleep 800 &\n"
                                            "for path in /a /usr/a /etc/a /dev/a /code/a; do touch $path; done 2>&1\n"
                                            "ls /home /run /sys /tmp/.X11-unix 2>&1; unshare --user true 2>&1\n"
                                            "cat /proc/self/status; echo links: $(grep -o '.*:' /proc/net/dev)");
        QCOMPARE(report.count("Read-only file system"), 5);
        QCOMPARE(report.count("No such file or directory"), 4);
        for (const char *line : {"unshare failed: Operation not permitted", "CapBnd:\t0000000000000000",
                                 "CapEff:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2", "links: lo:\n"})
            VERIFY_CONTAINS(report, line);
        QCOMPARE(run("shell", "ls -A /tmp"), "(no output)");
        QCOMPARE(inGuest("pgrep -fx 'sleep 800'; ls /run /sys/fs/cgroup | grep jail"), "");
    }

    void aLimitIsNamedAndTheNextRunWorks_data()
    {
        QTest::addColumn<QString>("language");
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("limit");
        QTest::newRow("endless loop") << "python" << "while True: pass" << "time limit of 2 s";
        QTest::newRow("memory bomb") << "python" << "bytearray(10**11)" << "memory limit of 512 MiB";
        QTest::newRow("fork bomb") << "shell" << ":(){ :|:& };:" << "limit of 64 processes";
        QTest::newRow("flood") << "shell" << "yes" << "output limit of 8 MiB";
        QTest::newRow("full /tmp") << "shell" << "cat /dev/zero >/tmp/a" << "disk limit of 64 MiB";
        QTest::newRow("full /work") << "shell" << "fallocate -l 300M big" << "disk limit of 256 MiB";
    }

    void aLimitIsNamedAndTheNextRunWorks()
    {
        QFETCH(QString, language);
        QFETCH(QString, code);
        QFETCH(QString, limit);
        VERIFY_CONTAINS(run(language, code, {{"timeout", limit.startsWith("time") ? 2 : 120}}).right(200), limit);
        QCOMPARE(run("shell", "echo next"), "next\n");
    }

    void aWasiModuleSeesOnlyItsGrants()
    {
        inGuest("cd /work; mkdir in out private; echo given >in/a; echo hidden >private/a; "
                "ln -s ../private/a in/file; ln -s /usr/lib in/system; ln -s private link");
        QCOMPARE(wasi({"read", "a"}, "in"), "given\n");
        for (const char *path : {"../private/a", "file", "system/os-release"})
            QVERIFY2(wasi({"read", path}, "in").startsWith("[exit status"), path);
        QCOMPARE(wasi({"write", "b"}, "in"), "[exit status 69]"); // EROFS
        QCOMPARE(wasi({"write", "b"}, "out", true), "(no output)");
        QCOMPARE(inGuest("cat /work/out/b"), "input");
        VERIFY_CONTAINS(wasi({"read", "a"}, "link"), "symbolic link");
        VERIFY_CONTAINS(wasi({"read", "passwd"}, "../etc"), "outside the work folder");
    }

    void aWasiModuleRunsFromTheWorkFolder()
    {
        VERIFY_EXITS(
            m_engine.run({"exec", m_sandbox, "--", "bash", "-c", "base64 -d <<<$0 >/work/probe.wasm", probe()}), 0);
        QCOMPARE(run("wasi", "", {{"path", "probe.wasm"}, {"args", QJsonArray{"echo"}}, {"stdin", "hi"}}), "hi");
        VERIFY_CONTAINS(run("wasi", "", {{"path", "n"}}), "not a WebAssembly binary");
    }

private:
    QString tool(const QString &name, const QJsonObject &input) const
    {
        const Ran ran = m_engine.act(
            m_sandbox, QJsonObject{{"type", "tool_use"}, {"id", newCallId()}, {"name", name}, {"input", input}});
        return ran.out.isEmpty() ? ran.err : ran.replyText();
    }

    QString newCallId() const { return QString("toolu_%1").arg(++m_calls); }
    QString bash(const QString &command) const { return tool("bash", {{"command", command}}); }
    QString inGuest(const QString &command) const { return m_engine.inGuest(m_sandbox, command); }
    static QString probe() { return readFile(WASI_PROBE, MiB).value().toBase64(); }

    QString edit(const QString &command, const QString &path, QJsonObject input = {}) const
    {
        input["command"] = command;
        input["path"] = path;
        return tool("str_replace_editor", input);
    }

    QString run(const QString &language, const QString &code, QJsonObject input = {}) const
    {
        input["language"] = language;
        input["code"] = code;
        input["timeout"] = input["timeout"].toInt(120);
        return tool("run_code", input);
    }

    QString wasi(const QJsonArray &arguments, const QString &folder, bool writable = false) const
    {
        const QJsonArray grants{QJsonObject{{"name", folder}, {"writable", writable}}};
        return run("wasi", "", {{"module", probe()}, {"args", arguments}, {"stdin", "input"}, {"folders", grants}});
    }

    TestEngine m_engine;
    QString m_sandbox;
    mutable int m_calls = 0;
};

QTEST_GUILESS_MAIN(ToolsTest)
#include "ToolsTest.moc"

#include <QJsonArray>
