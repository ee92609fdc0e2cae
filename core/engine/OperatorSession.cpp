#include "engine/OperatorSession.h"

#include "base/Json.h"
#include "base/Version.h"
#include "engine/Engine.h"
#include "rpc/OperatorProtocol.h"
#include "transfer/FileTree.h"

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

/// All that `glovebox web` may ask for.
bool isForPage(const QString &method)
{
    static const QStringList methods{"sandbox.watch", "approval.watch", "approval.card", "device.watch"};
    return methods.contains(method) || method.startsWith("page.");
}

/// Those that answer a request, let through what would have raised one, or undo a person's stop.
bool takesDecision(const QString &method)
{
    static const QStringList methods{"approval.decide", "network.allow",  "network.allow_write", "network.tunnel",
                                     "policy.reload",   "control.resume", "control.release",     "control.tell",
                                     "device.pair",     "device.group"};
    return methods.contains(method);
}

/// Those that a sandbox's process answers, besides the ones about an approval or a grant.
bool isForSandbox(const QString &method)
{
    static const QStringList methods =
        QString(
            "sandbox.describe sandbox.remove sandbox.screenshot sandbox.act sandbox.perform sandbox.exec "
            "sandbox.exec_input sandbox.rewind sandbox.reset sandbox.keep screen.watch events.watch checkpoint.take "
            "checkpoint.remove control.take control.pause control.resume control.input network.list network.watch "
            "network.allow network.allow_write network.revoke network.tunnel policy.reload clipboard.write "
            "clipboard.read control.tell evaluation.conclude page.screen "
            "files.write files.read downloads.list downloads.collect downloads.collected mcp.attach")
            .split(' ');
    return methods.contains(method);
}

Task<> pauseUntilDrained(QPointer<MessageChannel> source, QPointer<MessageChannel> client)
{
    source->setPaused(true);
    co_await client->drained();
    if (source)
        source->setPaused(false);
}

} // namespace

OperatorSession::OperatorSession(Engine *engine, std::unique_ptr<QLocalSocket> socket, QString account, pid_t process,
                                 bool isLimited)
    : m_engine(engine),
      m_server(std::move(socket), largestOperatorMessage, std::bind_front(&OperatorSession::answer, this)),
      m_principal{std::move(account)},
      m_isLimited(isLimited),
      m_lineage(Lineage::of(process)),
      m_links(&engine->sandboxes())
{
    for (const EngineMethods &methods :
         {deviceMethods(), engineMethods(), importMethods(), listMethods(), storeMethods()})
        m_methods.insert(methods);
    connect(&m_server, &RpcServer::closed, this, &OperatorSession::end);
}

Task<Result<Message>> OperatorSession::answer(RpcCall call)
{
    const auto self = shared_from_this();
    const QString &method = call.method;
    if (m_principal.onlyDecides() && !onlyWatchesOrDecides(method, call.params))
        co_return failure(ErrorKind::Refused, "The approvals window can only watch and decide.");
    if (m_principal.servesPage() && !isForPage(method))
        co_return failure(ErrorKind::Refused, "The approvers' page can only watch, halt and pass on signatures.");
    if (method == "hello")
        co_return greet(call.params);
    if (!m_hasGreeted)
        co_return badInput("The first request must be hello.");
    if (m_isLimited)
        GB_CO_TRY(checkIsOpenToOperator(method));
    if (takesDecision(method) && comesFromAgent())
        co_return failure(ErrorKind::Refused,
                          "This command was started by an agent's MCP client, and decisions are a person's. They can "
                          "decide in the Glovebox window, or in a terminal of their own.");
    if (const auto handler = m_methods.value(method))
        co_return co_await handler({call, m_engine, &m_engine->sandboxes(), self});
    co_return method == "files.stage" ? stage(call) : co_await route(call);
}

Task<Result<Message>> OperatorSession::route(RpcCall call)
{
    const SandboxManager &sandboxes = m_engine->sandboxes();
    const QString &method = call.method;
    const QString id = method == "downloads.collected" ? m_collectedSandbox : call.text("id");
    if (method == "mcp.message")
        co_return m_mcp.link ? co_await relay(m_mcp, call) : badInput("mcp.attach must come first.");
    Result<SandboxManager::Handle> found =
        failure("This engine, version %1, does not know %2. Stop it with `glovebox stop` when its sandboxes are done.",
                productVersion(), inQuotes(method));
    if (method == "approval.decide" || method == "approval.picture" || method == "approval.card")
        found = sandboxes.findByApproval(id);
    else if (method == "grant.revoke" || method == "grant.policy")
        found = sandboxes.findByGrant(id);
    else if (isForSandbox(method))
        found = sandboxes.find(id);
    GB_CO_LET(const auto sandbox, std::move(found));
    GB_CO_LET(const auto link, m_links.to(sandbox));

    if (method == "downloads.collect") {
        m_collectedSandbox = id;
    } else if (method == "mcp.attach") {
        m_mcp = {sandbox, link};
        // `glovebox run` attaches for a command that cannot reach this socket.
        if (!call.params["confined"].toBool())
            m_mcpClient = m_lineage.starter;
    } else if (method == "files.write") {
        const QByteArray staged = std::exchange(m_stagedFiles, {});
        for (qsizetype offset = 0; offset < staged.size(); offset += largestFilePart)
            GB_CO_TRY(co_await sandbox->call(link, "files.stage", {}, {staged.mid(offset, largestFilePart)}));
    }
    co_return co_await relay({sandbox, link}, call);
}

Task<Result<Message>> OperatorSession::forward(SandboxManager::Handle sandbox, RpcCall call)
{
    GB_CO_LET(const auto link, m_links.to(sandbox));
    co_return co_await relay({sandbox, link}, call);
}

Task<Result<Message>> OperatorSession::relay(Partner partner, RpcCall call)
{
    call.params["account"] = m_principal.account;
    call.params["client"] = m_principal.client;
    call.params["limited"] = m_isLimited;
    const auto onUpdate = [&call, &partner](const Message &update) {
        call.update(update.json, update.blob);
        if (call.channel && call.channel->backlog() > 0)
            detach(pauseUntilDrained(&partner.link->channel(), call.channel));
    };
    co_return co_await partner.sandbox->call(partner.link, call.method, call.params,
                                             {call.blob, noTimeout, call.cancel, onUpdate});
}

Result<Message> OperatorSession::stage(const RpcCall &call)
{
    if (call.params["first"].toBool())
        m_stagedFiles.clear();
    if (m_stagedFiles.size() > 2 * largestFileTransfer)
        return badInput("One transfer holds at most %1.", describeSize(largestFileTransfer));
    m_stagedFiles += call.blob;
    return Message();
}

Result<Message> OperatorSession::greet(const QJsonObject &params)
{
    if (params["protocol"] != operatorProtocolVersion) {
        return failure("The running engine is version %1, which this program does not fit. Its sandboxes go on; when "
                       "they are done, end process %2.",
                       productVersion(), QCoreApplication::applicationPid());
    }
    if (params["client"] == Principal::passkey)
        return badInput("The log keeps that name for signed decisions.");
    if (params.contains("ancestors"))
        m_lineage = {toStringList(params["ancestors"]), params["starter"].toString()};
    m_hasGreeted = true;
    m_principal.client = visibleText(elided(params["client"].toString(), 32));
    return Message{{{"version", productVersion()}}};
}

/// A guard against accidents: a program can leave its ancestors, or lie about them.
bool OperatorSession::comesFromAgent() const
{
    return !m_principal.isAtWindow() && m_engine->hasMcpClientAmong(m_lineage.ancestors);
}

void OperatorSession::end()
{
    m_links.close();
    m_mcp = {};
    m_diskImport.reset();
    for (const auto &owned : m_owned) {
        if (const auto sandbox = owned.lock())
            detach(sandbox->end("owner_left", "The program that it was made for has left."));
    }
    Q_EMIT ended();
}

} // namespace glovebox
