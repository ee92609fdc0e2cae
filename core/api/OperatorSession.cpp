#include "api/OperatorSession.h"

#include "api/Engine.h"
#include "base/Json.h"
#include "base/Version.h"
#include "rpc/OperatorProtocol.h"

#include <QCoreApplication>

namespace glovebox {

namespace {

/// All that the approvals window may ask for. It cannot greet again under another name.
bool onlyWatchesOrDecides(const QString &method, const QJsonObject &params)
{
    static const QStringList methods{"engine.status", "sandbox.list",   "sandbox.watch",    "screen.watch",
                                     "approval.list", "approval.watch", "approval.picture", "approval.decide"};
    return methods.contains(method) && !params["take_over"].toBool();
}

/// Those that answer a request, let through what would have raised one, or undo a person's stop.
bool takesDecision(const QString &method)
{
    static const QStringList methods{"approval.decide", "network.allow",  "network.allow_write",
                                     "policy.reload",   "control.resume", "control.release"};
    return methods.contains(method);
}

} // namespace

Result<std::shared_ptr<Sandbox>> OperatorRequest::sandbox() const
{
    return engine->sandboxes().find(text("id"));
}

Task<Result<std::shared_ptr<Sandbox>>> OperatorRequest::runningSandbox() const
{
    GB_CO_LET(const auto found, sandbox());
    GB_CO_TRY(co_await found->waitUntilRunning(cancel));
    co_return found;
}

void OperatorRequest::update(const QJsonObject &json, const QByteArray &bytes) const
{
    session->channel().send({{{"id", id}, {"update", json}}, bytes});
}

void OperatorRequest::sayHeld(const Approval &approval) const
{
    update({{"message", formatted("Held by rule \"%1\": it waits for a person.", approval.request.rule)}});
}

Task<bool> OperatorRequest::drained() const
{
    co_return co_await session->channel().drained(cancel) && !cancel.isCancelled();
}

OperatorSession::OperatorSession(Engine *engine, std::unique_ptr<QLocalSocket> socket, QString user, pid_t process)
    : m_engine(engine),
      m_channel(std::move(socket), largestOperatorMessage),
      m_user(std::move(user)),
      m_lineage(Lineage::of(process))
{
    for (const OperatorMethods &methods : {approvalMethods(), checkpointMethods(), controlMethods(), engineMethods(),
                                           networkMethods(), sandboxMethods(), transferMethods(), watchMethods()})
        m_methods.insert(methods);
    connect(&m_channel, &MessageChannel::received, this, &OperatorSession::receive);
    connect(&m_channel, &MessageChannel::closed, this, &OperatorSession::end);
}

QString OperatorSession::operatorName() const
{
    return formatted("%1 (%2)", m_user, m_client.value_or(QString()));
}

void OperatorSession::receive(const Message &message)
{
    // Through `glovebox mcp`, a hostile agent decides how many requests there are, and whether answers are read.
    constexpr size_t mostRunning = 1024;
    constexpr qint64 largestBacklog = 4 * largestOperatorMessage;
    if (message.json.contains("cancel")) {
        if (const auto running = m_running.find(message.json["cancel"].toInteger()); running != m_running.end())
            running->second.cancel();
        return;
    }
    const OperatorRequest request{m_engine, shared_from_this(), message.json["id"].toInteger(),
                                  message.json["params"].toObject(), message.blob};
    if (m_running.size() >= mostRunning || m_channel.backlog() > largestBacklog ||
        !m_running.emplace(request.id, request.cancel).second)
        m_channel.close("The client broke the protocol.");
    else
        detach(answer(message.json["method"].toString(), request));
}

Task<> OperatorSession::answer(QString method, OperatorRequest request)
{
    Result<Message> result;
    if (m_client == "approvals" && !onlyWatchesOrDecides(method, request.params))
        result = failure(ErrorKind::Refused, "The approvals window can only watch and decide.");
    else if (method == "hello")
        result = greet(request.params);
    else if (!m_client)
        result = badInput("The first request must be hello.");
    else if (takesDecision(method) && comesFromAgent())
        result = failure(ErrorKind::Refused,
                         "This command was started by an agent's MCP client, and decisions are a person's. They can "
                         "decide in the Glovebox window, or in a terminal of their own.");
    else if (const auto handler = m_methods.value(method))
        result = co_await handler(request);
    else
        result = failure(
            "This engine, version %1, does not know %2. Stop it with `glovebox stop` when its sandboxes are done.",
            productVersion(), inQuotes(method));

    // `glovebox run` attaches for a command that cannot reach this socket.
    if (result && method == "mcp.attach" && !request.params["confined"].toBool())
        m_mcpClient = m_lineage.starter;

    m_running.erase(request.id);
    if (result)
        m_channel.send({{{"id", request.id}, {"result", result->json}}, result->blob});
    else
        m_channel.send({{{"id", request.id}, {"error", errorToJson(result.error())}}});
}

Result<Message> OperatorSession::greet(const QJsonObject &params)
{
    if (params["protocol"] != operatorProtocolVersion) {
        return failure("The running engine is version %1, which this program does not fit. Its sandboxes go on; when "
                       "they are done, end process %2.",
                       productVersion(), QCoreApplication::applicationPid());
    }
    if (params.contains("ancestors"))
        m_lineage = {toStringList(params["ancestors"]), params["starter"].toString()};
    m_client = visibleText(elided(params["client"].toString(), 32));
    return Message{{{"version", productVersion()}}};
}

/// A guard against accidents: a program can leave its ancestors, or lie about them.
bool OperatorSession::comesFromAgent() const
{
    return m_client != "window" && m_client != "approvals" && m_engine->hasMcpClientAmong(m_lineage.ancestors);
}

void OperatorSession::end()
{
    for (const auto &[id, cancel] : m_running)
        cancel.cancel();
    if (mcp)
        mcp->close();
    for (const auto &owned : m_owned) {
        if (const auto sandbox = owned.lock())
            detach(sandbox->end({"owner_left", "The program that it was made for has left."}));
    }
    Q_EMIT ended();
}

} // namespace glovebox
