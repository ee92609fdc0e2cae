#pragma once

#include "base/Descriptor.h"
#include "policy/Policy.h"

namespace glovebox {

/// Bytes on a guest's side of its connections.
struct Traffic {
    qint64 sent = 0;
    qint64 received = 0;
};

/// What a sandbox has done to the world outside. A rewind leaves it as it is, and forks share their parent's, so it
/// lies in memory that their processes all map.
class NetworkCounters {
public:
    /// `memory` is a memfd, empty for the first sandbox of a family. Without one, the counters are shared with nobody.
    static Result<std::shared_ptr<NetworkCounters>> map(const Descriptor &memory = Descriptor());

    qint64 bytes() const;
    void addBytes(qint64 more);

    /// Of the policy's rules that have a limit.
    CallCounts calls(const Policy &policy) const;
    /// False if one of them is no longer as in `seen`, because a fork came first.
    bool countCall(const QStringList &rules, const CallCounts &seen);

    /// For fingerprints of requests.
    QByteArray salt() const;
    /// Approved requests that were sent and never answered.
    bool hasUnanswered() const;
    bool isUnanswered(const QByteArray &fingerprint) const;
    void setUnanswered(const QByteArray &fingerprint, bool isSo);

private:
    struct Shared;
    std::shared_ptr<Shared> m_shared;
};

} // namespace glovebox
