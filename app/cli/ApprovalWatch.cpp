#include "ApprovalWatch.h"

#include "InputReader.h"
#include "Output.h"
#include "TerminalCard.h"
#include "TypedDecision.h"
#include "base/Json.h"
#include "base/Units.h"
#include "client/SshLink.h"

#include <QProcess>

#include <unistd.h>

namespace glovebox {

namespace {

/// Runs the operator's command for each request, a few at a time.
class RequestHook : public QObject {
public:
    explicit RequestHook(QString command) : m_command(std::move(command)) {}

    void announce(const QJsonObject &request)
    {
        if (m_command.isEmpty())
            return;
        m_waiting += request;
        startNext();
    }

    void forget(const QString &id)
    {
        m_waiting.removeIf([&id](const QJsonObject &request) { return request["id"] == id; });
    }

private:
    void startNext()
    {
        constexpr int maxRunning = 8;
        if (m_waiting.isEmpty() || m_running >= maxRunning)
            return;
        const QJsonObject request = m_waiting.takeFirst();
        // The agent's text reaches the command only as data, never as part of its line.
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("GLOVEBOX_REQUEST", request["id"].toString());
        environment.insert("GLOVEBOX_FINGERPRINT", request["fingerprint"].toString());
        environment.insert("GLOVEBOX_SANDBOX", request["sandbox"].toString());
        environment.insert("GLOVEBOX_HEADLINE", visibleText(request["headline"].toString()));
        auto *process = new QProcess(this);
        process->setProcessEnvironment(environment);
        process->setProcessChannelMode(QProcess::MergedChannels);
        connect(process, &QProcess::readyRead, this, [this, process] { m_output.write(process->readAll()); });
        connect(
            process, &QProcess::stateChanged, this,
            [this, process](QProcess::ProcessState state) {
                if (state != QProcess::NotRunning)
                    return;
                process->deleteLater();
                --m_running;
                startNext();
            },
            Qt::QueuedConnection);
        connect(process, &QProcess::finished, this, [](int status) {
            if (status != 0)
                printNote(formatted("The command of --exec ended with status %1.", status));
        });
        ++m_running;
        process->start("/bin/sh", {"-c", m_command});
        process->write(toJson(request) + '\n');
        process->closeWriteChannel();
    }

    QString m_command;
    GuestOutput m_output{stderr};
    QList<QJsonObject> m_waiting;
    int m_running = 0;
};

void printEnding(const QJsonObject &closed, bool json)
{
    const QString by = closed["by"].toString();
    if (json)
        printJson(closed);
    else
        printLine(formatted("%1  %2%3", closed["id"].toString(), closed["state"].toString(),
                            by.isEmpty() ? QString() : " by " + by));
}

Task<> takeDecisions(std::shared_ptr<RpcClient> engine, std::shared_ptr<const ShownCards> shown, CancelToken done)
{
    InputReader input;
    while (true) {
        const auto line = co_await input.readLine(8 * KiB, done);
        if (line && !*line)
            co_return;
        const auto decision = typedDecision(line ? QString::fromUtf8(**line).simplified() : QString(), *shown);
        if (!decision) {
            printNote(decision.error().message);
            continue;
        }
        const auto decided = co_await engine->call("approval.decide", *decision);
        if (!decided)
            printError(decided.error().message);
    }
}

/// Tries until the host is back, and starts no engine that someone has stopped.
Task<Result<std::shared_ptr<RpcClient>>> reconnectToHost(Invocation invocation)
{
    printNote(formatted("Reconnecting to %1. Nothing is approved meanwhile.", invocation.host));
    for (Milliseconds pause = 500ms;; pause = std::min<Milliseconds>(2 * pause, 30s)) {
        co_await sleepFor(pause);
        const auto engine = co_await invocation.connect(IfStopped::Fail);
        if (engine || isLoginProblem(engine.error()))
            co_return engine;
    }
}

} // namespace

Task<Result<int>> watchApprovals(Invocation invocation)
{
    GB_CO_LET(auto engine, co_await invocation.connect(IfStopped::Start));
    RequestHook hook(invocation.value("--exec"));
    const auto shown = std::make_shared<ShownCards>();
    QHash<QString, QString> signers;
    const auto onUpdate = [&](const Message &update) {
        const QHash<QString, QString> earlierSigners = std::exchange(signers, {});
        for (const auto &closed : update.json["closed"].toArray()) {
            if (const QString id = closed[u"id"].toString(); shown->remove(id)) {
                hook.forget(id);
                printEnding(closed.toObject(), invocation.json);
            }
        }
        for (const auto &value : update.json["approvals"].toArray()) {
            const QJsonObject request = value.toObject();
            const QString id = request["id"].toString();
            signers[id] = signersOf(request);
            if (shown->contains(id)) {
                if (signers[id] != earlierSigners.value(id) && !invocation.json)
                    printLine(formatted("%1  approved so far by %2", id, signers[id]));
                continue;
            }
            shown->insert(id, request["fingerprint"].toString());
            if (invocation.json)
                printJson(request);
            else
                printRequest(request);
            hook.announce(request);
        }
    };
    // A job in the background would be stopped for reading.
    const bool isAtTerminal = tcgetpgrp(STDIN_FILENO) == getpgrp();
    while (true) {
        const CancelToken done;
        if (isAtTerminal)
            detach(takeDecisions(engine, shown, done));
        printNote(isAtTerminal ? "Waiting for requests. Type `approve REQUEST` or `deny REQUEST NOTE` to decide one."
                               : "Waiting for requests.");
        const auto watched = co_await engine->call("approval.watch", {}, {.onUpdate = onUpdate});
        done.cancel();
        if (invocation.host.isEmpty() || engine->isOpen())
            co_return watched.map([](const Message &) -> int { return ExitDone; });
        GB_CO_LET(engine, co_await reconnectToHost(invocation));
    }
}

} // namespace glovebox
