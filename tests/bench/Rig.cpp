#include "Rig.h"

#include "base/Json.h"
#include "client/EngineConnection.h"

#include <QElapsedTimer>

#include <cstdio>

namespace glovebox::bench {

namespace {

constexpr int timeoutMs = 600'000;

QString figure(double value)
{
    return QString::number(value, 'f', value < 100 ? 1 : 0);
}

} // namespace

void require(bool condition, const QString &problem)
{
    if (!condition)
        throw std::runtime_error(problem.toStdString());
}

void Timings::measure(const std::function<void()> &work)
{
    QElapsedTimer timer;
    timer.start();
    work();
    add(static_cast<double>(timer.nsecsElapsed()) / 1e6);
}

double Timings::percentile(int percent) const
{
    require(!m_values.isEmpty(), "Nothing was measured.");
    QList<double> sorted = m_values;
    std::ranges::sort(sorted);
    return sorted[((sorted.size() - 1) * percent + 50) / 100];
}

QString Timings::describe() const
{
    return formatted("%1 ms (%2 to %3)", figure(median()), figure(percentile(10)), figure(percentile(90)));
}

void Row::print() const
{
    const QString verdict = target.isEmpty() ? "" : isMet ? "yes" : "**no**";
    const QStringList cells{work, measured, baseline, result, target, verdict};
    std::printf("| %s |\n", qPrintable(cells.join(" | ")));
    std::fflush(stdout);
}

void printSpeedUp(const QString &work, const Timings &measured, const Timings &baseline, double factor)
{
    const double speedUp = baseline.median() / measured.median();
    Row{work,
        measured.describe(),
        baseline.describe(),
        (speedUp < 10 ? QString::number(speedUp, 'f', 2) : figure(speedUp)) + " times as fast",
        factor > 0 ? formatted("%1 times", factor) : QString(),
        speedUp >= factor}
        .print();
}

QByteArray runNatively(const QString &program, const QStringList &arguments)
{
    QProcess process;
    process.start(program, arguments);
    require(process.waitForFinished(timeoutMs) && process.exitCode() == 0,
            formatted("%1 failed: %2", program, process.readAllStandardError()));
    return process.readAllStandardOutput();
}

Agent::Agent(const QJsonObject &endpoint)
    : m_url(endpoint["url"].toString()), m_token(endpoint["token"].toString().toUtf8())
{
}

QByteArray Agent::act(const QJsonObject &input)
{
    QCoreApplication::processEvents();
    if (m_socket.state() != QTcpSocket::ConnectedState) {
        m_socket.connectToHost(m_url.host(), m_url.port());
        require(m_socket.waitForConnected(), m_socket.errorString());
    }
    const QByteArray body = toJson(input);
    m_socket.write(formatted("POST %1/act/anthropic HTTP/1.1\r\nHost: %2\r\nAuthorization: Bearer %3\r\n"
                             "Content-Type: application/json\r\nContent-Length: %4\r\n\r\n",
                             m_url.path(), m_url.authority(), m_token, body.size())
                       .toUtf8() +
                   body);
    QByteArray head;
    while (!head.endsWith("\r\n\r\n")) {
        if (m_socket.canReadLine())
            head += m_socket.readLine().toLower();
        else
            awaitBytes();
    }
    const qint64 length = QString(head).section("content-length:", 1).section('\r', 0, 0).toLongLong();
    while (m_socket.bytesAvailable() < length)
        awaitBytes();
    require(head.contains("glovebox-status: done"), head);
    return m_socket.read(length);
}

void Agent::awaitBytes()
{
    require(m_socket.state() == QTcpSocket::ConnectedState, m_socket.errorString());
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

QImage Agent::pictureIn(const QByteArray &reply)
{
    QImage picture;
    for (const auto &block : parseJsonObject(reply).value_or(QJsonObject()).value("content").toArray()) {
        if (block[u"type"] == "image")
            picture.loadFromData(QByteArray::fromBase64(block[u"source"][u"data"].toString().toLatin1()));
    }
    require(!picture.isNull(), "The reply has no picture.");
    return picture;
}

Rig::Rig(const QByteArray &settings)
{
    m_engine.setEngineSettings(settings);
    require(m_engine.run({"template", "list"}).status == 0, "The engine did not start.");
    m_connection = await(connectToEngine(m_engine.home(), "cli", IfStopped::Fail));
}

QJsonObject Rig::call(const QString &method, const QJsonObject &params)
{
    return await(m_connection->call(method, params)).json;
}

QString Rig::newSandbox(const QStringList &options)
{
    const auto process = m_engine.start(QStringList{"new"} + options);
    require(process->waitForFinished(timeoutMs) && process->exitCode() == 0, process->readAllStandardError());
    return process->readAllStandardOutput().trimmed();
}

QStringList Rig::small() const
{
    return {"--template", "minimal", "--policy",
            m_engine.writeFile("small.toml", "extends = 'standard'\nlimits.memory = '512MiB'\n")};
}

QStringList Rig::opening(const test::LoopbackServer &server, const QByteArray &page, const QByteArray &limits) const
{
    const QByteArray policy = server.policyFor(page.left(page.indexOf('/'))) + limits;
    return {"--open", page, "--policy", m_engine.writeFile("site.toml", policy)};
}

void Rig::waitForSpare()
{
    for (int tries = 0; call("engine.status").value("spares").toInt() == 0; ++tries) {
        require(tries < 3000, "No spare came.");
        QTest::qWait(100);
    }
}

std::unique_ptr<Agent> Rig::agentOf(const QString &id)
{
    return std::make_unique<Agent>(call("sandbox.endpoint", {{"id", id}}));
}

void Rig::showPage(const QString &id, int page)
{
    const QString command =
        formatted("tail -n +%1 /usr/share/common-licenses/GPL-3 | head -n 40 > /dev/pts/0", 1 + page * 13 % 600);
    call("sandbox.exec", {{"id", id}, {"argv", QJsonArray{"sh", "-c", command}}});
}

void Rig::countClicks(const QString &id, Agent &agent)
{
    const QString program = R"(stty -echo -icanon
        printf '\e[2J\e[?9h\e[?1006h'
        for ((n = 0; ; n++)); do
            printf '\e[H\e[48;2;%d;%d;90m' $((n % 200)) $((n / 200))
            for row in {1..24}; do printf '\e[%dH   Show page %d of the list \e[K' $row $n; done
            read -rd M || exit
        done)";
    call("sandbox.exec", {{"id", id}, {"argv", QJsonArray{"sh", "-c", "printf %s \"$0\" > /tmp/clicks", program}}});
    agent.act({{"action", "type"}, {"text", "bash /tmp/clicks\n"}});
    require(QTest::qWaitFor([&] { return showsClick(Agent::pictureIn(agent.act({{"action", "screenshot"}})), 0); },
                            timeoutMs),
            "The program in the terminal did not start.");
}

QJsonObject Rig::click()
{
    return {{"action", "left_click"}, {"coordinate", QJsonArray{300, 300}}};
}

bool Rig::showsClick(const QImage &picture, int click)
{
    return picture.pixel(700, 200) == clickColor(click) && picture.pixel(700, 500) == clickColor(click);
}

} // namespace glovebox::bench
