#include "approval/Grants.h"

#include "base/Ids.h"

#include <QJsonArray>

#include <algorithm>

namespace glovebox {

Grants::Grants(Clock clock) : m_clock(std::move(clock))
{
    m_expiryCheck.setInterval(std::chrono::seconds(1));
    connect(&m_expiryCheck, &QTimer::timeout, this,
            [this] { removeIf([this](const TimedGrant &grant) { return m_clock() >= grant.deadline; }); });
}

TimedGrant Grants::add(TimedGrant grant, std::chrono::milliseconds duration)
{
    revoke(covering(grant.scope));
    grant.id = "g-" + randomId(6);
    grant.deadline = m_clock() + duration;
    m_grants += grant;
    m_expiryCheck.start();
    Q_EMIT changed();
    return grant;
}

QString Grants::covering(const GrantScope &scope) const
{
    const auto found = std::ranges::find_if(
        m_grants, [&](const TimedGrant &grant) { return grant.scope == scope && m_clock() < grant.deadline; });
    return found == m_grants.end() ? QString() : found->id;
}

QList<GrantScope> Grants::scopes() const
{
    QList<GrantScope> inForce;
    for (const TimedGrant &grant : m_grants) {
        if (m_clock() < grant.deadline)
            inForce += grant.scope;
    }
    return inForce;
}

void Grants::countUse(const GrantScope &scope)
{
    if (const auto found = std::ranges::find(m_grants, scope, &TimedGrant::scope); found != m_grants.end()) {
        ++found->uses;
        Q_EMIT changed();
    }
}

Result<TimedGrant> Grants::find(const QString &id) const
{
    const auto found = std::ranges::find(m_grants, id, &TimedGrant::id);
    if (found == m_grants.end())
        return failure(ErrorKind::NotFound, "There is no grant %1. `glovebox grants` lists them.", inQuotes(id));
    return *found;
}

void Grants::revoke(const QString &id)
{
    removeIf([&id](const TimedGrant &grant) { return grant.id == id; });
}

QJsonObject Grants::toJson() const
{
    QJsonArray list;
    for (const TimedGrant &grant : m_grants) {
        const qint64 left = (grant.deadline - m_clock()).count();
        QJsonObject json{{"id", grant.id},           {"sandbox", grant.sandbox}, {"rule", grant.scope.rule},
                         {"site", grant.scope.site}, {"by", grant.by.name()},    {"uses", grant.uses},
                         {"expires_in_ms", left}};
        if (!grant.scope.pack.isEmpty())
            json["pack"] = grant.scope.pack;
        if (!grant.scope.shape.isEmpty())
            json["shape"] = grant.scope.shape;
        if (left > 0)
            list += json;
    }
    return {{"grants", list}};
}

void Grants::removeIf(const std::function<bool(const TimedGrant &)> &condition)
{
    const bool removed = m_grants.removeIf(condition) > 0;
    if (m_grants.isEmpty())
        m_expiryCheck.stop();
    if (removed)
        Q_EMIT changed();
}

} // namespace glovebox
