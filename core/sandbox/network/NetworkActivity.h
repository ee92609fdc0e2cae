#pragma once

#include "base/Async.h"
#include "sandbox/network/RefusedWrites.h"

#include <QMap>

namespace glovebox {

inline constexpr auto pageMayShowSuccess = " Nothing was sent, even if the page shows success.";

/// What one guest has lately tried, for the person's panel and for the agent's next result.
class NetworkActivity {
public:
    void add(const ConnectionRecord &attempt);
    void add(const ConnectionOutcome &outcome);
    /// For a change that is neither.
    void touch();

    /// {"hosts", "attempts", "refused_writes"}
    QJsonObject toJson(const std::function<bool(const Endpoint &, const QString &latestRule)> &canAllow,
                       const std::function<bool(const Endpoint &)> &isInspected) const;
    /// Those that something was allowed to go to.
    QStringList reachedHosts() const;
    RefusedWrites &refusedWrites() { return m_refusedWrites; }
    /// The hosts and the requests that were blocked since the last call, in sentences.
    QStringList takeBlocked();

    /// Goes up with each change.
    qint64 version() const { return m_version; }
    const Notifier &changed() const { return m_changed; }

private:
    struct Host {
        Endpoint endpoint;
        qint64 allowed = 0;
        qint64 denied = 0;
        qint64 bytesSent = 0;
        qint64 bytesReceived = 0;
        bool raisedAlarm = false;
        bool metBotCheck = false;
        bool failedInspection = false;
        qint64 latestAttempt = 0;
        QJsonObject latest;
    };

    /// The most recently tried first.
    QList<Host> m_hosts;
    QMap<qint64, QJsonObject> m_attempts;
    QHash<qint64, Endpoint> m_underWay;
    QMap<QString, QString> m_blocked;
    RefusedWrites m_refusedWrites;
    qint64 m_version = 0;
    Notifier m_changed;
};

} // namespace glovebox
