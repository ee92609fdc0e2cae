#pragma once

#include "engine/SandboxLinks.h"
#include "http/HttpServer.h"

namespace glovebox {

/// The agents' HTTP server. It checks a request's token, and passes the request to that sandbox's process unread.
class AgentServer : public QObject {
public:
    explicit AgentServer(SandboxManager *sandboxes);

    Result<> listen(const QHostAddress &address, quint16 port);
    /// {"url", "mcp_url", "cdp_url", "token"}. Starts to listen on a free loopback port if need be.
    Result<QJsonObject> endpointOf(const SandboxHandle &sandbox);

private:
    std::optional<AgentMessage> screen(const AgentMessage &request) const;
    tl::expected<SandboxManager::Handle, AgentMessage> authorise(const AgentMessage &request) const;
    Task<AgentMessage> answer(AgentExchange exchange);

    SandboxManager *m_sandboxes;
    SandboxLinks m_links;
    HttpServer m_server;
};

} // namespace glovebox
