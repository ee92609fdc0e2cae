#pragma once

#include "policy/Policy.h"

namespace glovebox {

/// Also allows these sites, each with the hosts below it, and leads these ports of `localhost` to the host's.
Result<std::shared_ptr<const Policy>> withOpenings(const Policy &policy, const QStringList &sites,
                                                   const QList<quint16> &ports);

/// Also allows these sites, each with the hosts below it: the first for reading only, the second for writes too.
Result<std::shared_ptr<const Policy>> withAccess(const Policy &policy, const QStringList &readOnly,
                                                 const QStringList &trusted);

/// Also allows one endpoint, or its whole site. Fails if the policy would still keep it closed.
Result<std::shared_ptr<const Policy>> withAllowed(const Policy &policy, const Endpoint &endpoint, bool wholeSite);

/// No longer inspects one endpoint. Fails if a rule needs to read its requests.
Result<std::shared_ptr<const Policy>> withTunnel(const Policy &policy, const Endpoint &endpoint);

/// Something that a session was allowed to send.
struct NetworkUse {
    Endpoint endpoint;
    /// Set for a write.
    QString shape;
    /// The gateway passed it on unread.
    bool wasTunnelled = false;

    /// From a log's `network` event. Empty unless it was allowed.
    static std::optional<NetworkUse> fromEvent(const QJsonObject &untrusted);
};

/// `original` with its network cut down to the hosts that were used, and to the shapes of the writes that were sent to
/// them.
QString draftPolicy(const Policy &original, const QList<NetworkUse> &uses);

} // namespace glovebox
