#include "service/SandboxService.h"

#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"
#include "sandbox/network/SandboxNetwork.h"
#include "service/operator/OperatorLimits.h"

namespace glovebox {

SandboxService::SandboxService(EngineClient *engine) : m_engine(engine), m_launcher(engine)
{
    for (const OperatorMethods &methods : {approvalMethods(), checkpointMethods(), controlMethods(), networkMethods(),
                                           pageMethods(), sandboxMethods(), transferMethods(), watchMethods()})
        m_methods.insert(methods);
    m_publishing.setSingleShot(true);
    connect(&m_publishing, &QTimer::timeout, this, &SandboxService::publishState);
    connect(engine, &EngineClient::linkOpened, this, &SandboxService::serveLink);
}

void SandboxService::serveLink(int socket)
{
    const auto link = std::make_shared<OperatorLink>();
    auto *server =
        new RpcServer(adoptSocket(socket), largestRelayedMessage, std::bind_front(&SandboxService::answer, this, link));
    connect(server, &RpcServer::closed, this, [server, link] {
        if (link->mcp)
            link->mcp->close();
        server->deleteLater();
    });
    if (!m_control)
        m_control = server;
}

Task<Result<Message>> SandboxService::answer(std::shared_ptr<OperatorLink> link, RpcCall call)
{
    // An order that the engine gave earlier, such as a halt, holds for this call though it came on another socket.
    if (m_control && call.channel != &m_control->channel())
        m_control->channel().catchUp();
    Result<Message> result = co_await dispatch(link, call);
    publishState();
    co_return result;
}

Task<Result<Message>> SandboxService::dispatch(std::shared_ptr<OperatorLink> link, RpcCall call)
{
    const QString &method = call.method;
    if (const auto handler = m_methods.value(method); handler && m_sandbox) {
        if (call.params.value("limited").toBool())
            GB_CO_TRY(checkLeavesApproversTheirSay(call, m_sandbox->context()->policy()));
        const Principal by{call.text("account"), call.text("client")};
        co_return co_await handler({call, m_sandbox.get(), by, link, [this] { publishState(); }});
    }
    if (method == "agent.request" && m_agentRoutes) {
        const auto sendEvent = [&call](const QByteArray &data) { call.update({}, data); };
        AgentExchange exchange{AgentMessage::unpack({call.params, call.blob}), call.cancel, sendEvent};
        if (call.params.contains("socket"))
            exchange.socket = std::make_shared<Descriptor>(m_engine->takeDescriptor(call.text("socket").toUtf8()));
        co_return (co_await m_agentRoutes->answer(std::move(exchange))).pack();
    }
    if (method == "state.watch") {
        m_stateWatch = call;
        co_await sleepFor(noTimeout, call.cancel);
    } else if (method == "spare.prepare") {
        GB_CO_TRY(co_await prepareSpare(call));
    } else if (method == "sandbox.open" && !m_sandbox) {
        GB_CO_TRY(co_await open(call));
    } else if (method == "sandbox.configure") {
        configure(call.params);
    } else if (method == "sandbox.end" && m_sandbox) {
        co_await m_sandbox->end({call.text("reason"), call.text("message")});
    } else if (method != "ping") {
        co_return failure("The sandbox's process does not know %1.", inQuotes(method));
    }
    co_return Message();
}

Task<Result<>> SandboxService::prepareSpare(RpcCall call)
{
    // The first policy that a process reads takes longest.
    std::ignore = co_await runBlocking([] { return SandboxOptions::fromJson({}); });
    GB_CO_TRY(co_await m_launcher.prepareSpare(VmKind::fromJson(call.params), call.cancel));
    m_reader.warmUp();
    co_return {};
}

Task<Result<>> SandboxService::open(RpcCall call)
{
    GB_CO_LET(const SandboxOptions options, co_await runBlocking([json = call.params["options"].toObject()] {
                  return SandboxOptions::fromJson(json);
              }));
    ForkOrigin origin{call.text("parent")};
    if (!origin.parent.isEmpty()) {
        const Lease folder = m_engine->adopt(call.params["folder"].toObject());
        GB_CO_LET(origin.checkpoint, co_await runBlocking([&folder] { return Checkpoint::readForFork(folder); }));
    }
    m_sandbox = std::make_unique<Sandbox>(
        call.text("id"), options,
        SandboxServices{m_engine, &m_launcher, &m_reader, [this] { return m_secrets; }, m_ownAddresses});
    m_agentRoutes.emplace(m_sandbox.get());
    if (!origin.parent.isEmpty())
        m_sandbox->forkFrom(std::move(origin));
    configure(m_settings);

    const auto markStale = [this](const char *part) {
        return [this, part] {
            m_staleParts += part;
            m_publishing.start();
        };
    };
    connect(m_sandbox.get(), &Sandbox::changed, this, markStale("sandbox"));
    connect(m_sandbox->context()->approvals.get(), &ApprovalQueue::changed, this, markStale("approvals"));
    connect(m_sandbox->context()->grants.get(), &Grants::changed, this, markStale("grants"));
    m_staleParts += "sandbox";
    co_return {};
}

void SandboxService::configure(const QJsonObject &settings)
{
    if (settings["page"] != m_settings.value("page"))
        keepGuestFromPage(settings["page"].toObject());
    m_settings = settings;
    m_secrets.clear();
    for (const QJsonValue secret : settings["secrets"].toArray())
        m_secrets += Secret::unpack(secret.toObject());
    if (settings.contains("port"))
        m_ownAddresses->enginePorts.insert(static_cast<quint16>(settings["port"].toInt()));
    if (m_sandbox) {
        m_sandbox->context()->control->setHalted(settings["halted"].toBool(),
                                                 {settings["account"].toString(), settings["client"].toString()});
    }
}

void SandboxService::keepGuestFromPage(const QJsonObject &page)
{
    ++m_ownAddresses->pageVersion;
    m_ownAddresses->pagePort = static_cast<quint16>(page["own_port"].toInt());
    m_ownAddresses->page.reset();
    if (!page.isEmpty())
        m_ownAddresses->page = {page["host"].toString(), static_cast<quint16>(page["port"].toInt())};
    if (m_sandbox && m_sandbox->context()->network)
        m_sandbox->context()->network->reviewConnections();
}

void SandboxService::publishState()
{
    if (m_staleParts.isEmpty())
        return;
    const QSet<QString> stale = std::exchange(m_staleParts, {});
    const SandboxContext &context = *m_sandbox->context();
    QJsonObject state = stale.contains("approvals") ? context.approvals->toJson() : QJsonObject();
    if (stale.contains("grants"))
        state["grants"] = context.grants->toJson().value("grants");
    state["sandbox"] = m_sandbox->toJson();
    if (m_sandbox->state() == Sandbox::State::Ended)
        state["ending"] = QJsonObject{{"reason", m_sandbox->ending().reason}, {"message", m_sandbox->ending().message}};
    m_stateWatch.update(state);
}

} // namespace glovebox
