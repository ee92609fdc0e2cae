#pragma once

#include "policy/Policy.h"

namespace glovebox {

/// Also allows these sites, each with the hosts below it, and leads these ports of `localhost` to the host's.
Result<std::shared_ptr<const Policy>> withOpenings(const Policy &policy, const QStringList &sites,
                                                   const QList<quint16> &ports);

/// Also allows one endpoint, or its whole site. Fails if the policy would still keep it closed.
Result<std::shared_ptr<const Policy>> withAllowed(const Policy &policy, const Endpoint &endpoint, bool wholeSite);

/// Something that a session was allowed to send.
struct NetworkUse {
    Endpoint endpoint;
    /// Set for a request that was read.
    std::optional<Request> request;
    /// The gateway passed it on unread.
    bool wasTunnelled = false;

    /// From a log's `network` event. Empty unless it was allowed.
    static std::optional<NetworkUse> fromEvent(const QJsonObject &untrusted);
};

/// `original` with its network cut down to the hosts that were used, and to the changes that were sent to them.
QString draftPolicy(const Policy &original, const QList<NetworkUse> &uses);

} // namespace glovebox
