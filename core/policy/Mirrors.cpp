#include "policy/Mirrors.h"

#include "base/Json.h"
#include "policy/PolicyWriter.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

/// A company's own range may hold a mirror. Loopback, link-local and the other special addresses stay closed.
bool mayHoldMirror(const QString &host)
{
    static const QRegularExpression companyRange(R"(\A(10|172\.(1[6-9]|2\d|3[01])|192\.168)\.)");
    return !isLocalHost(host) || (isAddress(host) && host.contains(companyRange));
}

} // namespace

QJsonObject Mirrors::toJson() const
{
    return {{"hosts", QJsonArray::fromStringList(hosts)}, {"mapped", QJsonArray::fromStringList(mapped)}};
}

Mirrors Mirrors::fromJson(const QJsonValue &untrusted)
{
    constexpr qsizetype most = 100;
    return {toStringList(untrusted["hosts"]).mid(0, most), toStringList(untrusted["mapped"]).mid(0, most)};
}

Result<std::shared_ptr<const Policy>> withMirrors(const Policy &policy, const Mirrors &mirrors)
{
    if (!policy.network().opensMirrors)
        return std::make_shared<const Policy>(policy);
    QStringList allowed;
    QString routes;
    for (const QString &mirror : mirrors.hosts) {
        // An endpoint is never a wildcard. What is not one stays closed.
        const auto endpoint = Endpoint::parse(mirror, httpsPort);
        if (!endpoint || allowed.contains(endpoint->toString()))
            continue;
        allowed += endpoint->toString();
        if (mirrors.mapped.contains(mirror) && mayHoldMirror(endpoint->host) && !policy.routeFor(*endpoint))
            routes += formatted("%1 = %1\n", tomlText(endpoint->toString()));
    }
    const QString toml = formatted("[network]\nallow = %1\n[network.map]\n%2", tomlList(allowed), routes);
    return policy.amended("network.mirrors", toml.toUtf8());
}

} // namespace glovebox
