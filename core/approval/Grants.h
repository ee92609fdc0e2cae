#pragma once

#include "base/Clock.h"
#include "base/Result.h"
#include "policy/Decision.h"

#include <QJsonObject>
#include <QTimer>

namespace glovebox {

/// A person's standing answer to one rule, at one site, in one sandbox, for a time.
struct RuleGrant {
    QString id;
    QString sandbox;
    GrantScope scope;
    QString by;
    /// An uptime.
    std::chrono::milliseconds deadline{0};
    qint64 uses = 0;
};

/// The grants of all sandboxes.
class Grants : public QObject {
    Q_OBJECT

public:
    static constexpr std::chrono::hours longest{24};

    explicit Grants(Clock clock = uptime);

    /// Sets the id and the deadline, and replaces a grant that covers the same.
    RuleGrant add(RuleGrant grant, std::chrono::milliseconds duration);
    /// The id of the grant that covers this now, or nothing.
    QString covering(const QString &sandbox, const GrantScope &scope) const;
    QList<GrantScope> scopesOf(const QString &sandbox) const;
    void countUse(const QString &id);

    Result<RuleGrant> find(const QString &id) const;
    void revoke(const QString &id);
    void revokeAllOf(const QString &sandbox);
    void removeIf(const std::function<bool(const RuleGrant &)> &condition);

    /// {"grants"}, oldest first.
    QJsonObject toJson() const;

Q_SIGNALS:
    void changed();

private:
    Clock m_clock;
    QList<RuleGrant> m_grants;
    QTimer m_expiryCheck;
};

} // namespace glovebox
