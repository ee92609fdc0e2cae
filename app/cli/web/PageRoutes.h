#pragma once

#include "web/EngineFeed.h"
#include "web/PageServer.h"
#include "web/RateLimit.h"
#include "web/Tickets.h"

namespace glovebox {

/// What the approvers' page can ask for. A device signs in with its passkey, and then sends a ticket with each
/// request. That lets it look and halt; only a new signature decides.
class PageRoutes {
public:
    /// The feed outlives it.
    PageRoutes(const EngineFeed *feed, QString origin) : m_feed(feed), m_origin(std::move(origin)) {}

    PageServer::Routes forServer();

private:
    std::optional<AgentMessage> screen(const PageRequest &request);
    /// Empty unless it is signed in, and still paired.
    QJsonObject deviceOf(const PageRequest &request) const;

    Task<AgentMessage> answer(PageRequest request);
    Task<Result<AgentMessage>> answerStranger(QByteArray path, QJsonObject untrusted);
    Task<Result<AgentMessage>> answerDevice(PageRequest request, QByteArray path, QJsonObject untrusted);
    Task<Result<AgentMessage>> signIn(QString method, QJsonObject params);
    Task<Result<AgentMessage>> showScreen(QString sandbox, QString knownHash) const;

    const EngineFeed *m_feed;
    QString m_origin;
    Tickets m_challenges{5min, 1000};
    /// Each stands for a device's id.
    Tickets m_signIns{7 * 24h, 1000};
    RateLimit m_strangersRate{100, 200ms};
    RateLimit m_devicesRate{100, 50ms};
};

} // namespace glovebox
