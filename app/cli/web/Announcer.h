#pragma once

#include "runner/WebClient.h"
#include "web/EngineFeed.h"
#include "web/NotifyTarget.h"

#include <QSet>

#include <list>

namespace glovebox {

/// Tells each target of the cards that have waited, and of tasks that end. No target waits for another. It lives as
/// long as the event loop runs.
class Announcer {
public:
    Announcer(const EngineFeed *feed, QString origin, const QList<NotifyTarget> &targets);

    void start();
    /// Tells the engine, and so its windows, which targets fail.
    void report() const;

private:
    struct Channel {
        NotifyTarget target;
        /// The pending requests that it has heard of.
        QSet<QString> told;
        /// As in EngineFeed, when it last heard of them.
        std::optional<QHash<QString, int>> outcomes;
        QString problem;
    };

    Task<> serve(Channel *channel);
    // Each is empty if there was nothing to tell, and else says whether that arrived.
    Task<std::optional<bool>> tellOfCards(Channel *channel);
    Task<std::optional<bool>> tellOfTasks(Channel *channel);
    QList<QJsonObject> dueCards(Channel &channel);
    Notification aboutCards(const QList<QJsonObject> &cards, bool withHeadlines) const;
    Task<bool> deliver(Channel *channel, Notification notification);

    const EngineFeed *m_feed;
    QString m_origin;
    std::list<Channel> m_channels;
    /// The uptime at which each pending request was first listed.
    QHash<QString, Milliseconds> m_firstSeen;
    WebClient m_client{WebClient::Proxy::OfSystem};
};

} // namespace glovebox
