#pragma once

#include "approval/Principal.h"
#include "base/Clock.h"
#include "base/Result.h"
#include "policy/Decision.h"

#include <QJsonObject>
#include <QTimer>

namespace glovebox {

/// A person's standing answer to one rule, at one site, in one sandbox, for a time.
struct TimedGrant {
    QString id;
    QString sandbox;
    GrantScope scope;
    Principal by;
    /// An uptime.
    std::chrono::milliseconds deadline{0};
    qint64 uses = 0;
};

/// One sandbox's grants.
class Grants : public QObject {
    Q_OBJECT

public:
    static constexpr std::chrono::hours longest{24};

    explicit Grants(Clock clock = uptime);

    /// Sets the id and the deadline, and replaces a grant that covers the same.
    TimedGrant add(TimedGrant grant, std::chrono::milliseconds duration);
    /// The id of the grant that covers this now, or nothing.
    QString covering(const GrantScope &scope) const;
    QList<GrantScope> scopes() const;
    void countUse(const GrantScope &scope);

    Result<TimedGrant> find(const QString &id) const;
    void revoke(const QString &id);
    void removeIf(const std::function<bool(const TimedGrant &)> &condition);

    /// {"grants"}, oldest first.
    QJsonObject toJson() const;

Q_SIGNALS:
    void changed();

private:
    Clock m_clock;
    QList<TimedGrant> m_grants;
    QTimer m_expiryCheck;
};

} // namespace glovebox
