#include "network/Secrets.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QFileInfo>

#include <algorithm>

namespace glovebox {

namespace {

// A shorter value would be found in every reply, and replacing it there would show what it is.
constexpr qsizetype shortestSecret = 6;
constexpr qsizetype longestSecret = 16 * KiB;

Result<HostList> secretHosts(const QStringList &texts)
{
    HostList hosts;
    for (const QString &text : texts) {
        GB_LET(hosts.emplace_back(), HostPattern::parse(text));
        if (hosts.last().isEveryHost())
            return badInput("A secret cannot be for every host.");
    }
    return hosts;
}

} // namespace

bool Secret::isFor(const Endpoint &endpoint) const
{
    return findMatch(hosts, endpoint, BarePorts::Web) != nullptr;
}

bool Secret::hasExpired() const
{
    return expires.isValid() && expires <= QDateTime::currentDateTimeUtc();
}

QJsonObject Secret::describe() const
{
    QJsonArray hostTexts;
    for (const HostPattern &host : hosts)
        hostTexts += host.toString();
    return {{"name", name},
            {"placeholder", QString::fromLatin1(placeholder)},
            {"hosts", hostTexts},
            {"canary", hosts.isEmpty()},
            {"expires", expires.isValid() ? expires.toUTC().toString(Qt::ISODate) : QJsonValue()},
            {"expired", hasExpired()}};
}

Result<std::shared_ptr<SecretStore>> SecretStore::open(const QString &file)
{
    auto store = std::make_shared<SecretStore>();
    store->m_file = file;
    if (!QFileInfo::exists(file))
        return store;
    GB_LET(const QByteArray content, readFile(file, 16 * MiB));
    const auto list = parseJson(content);
    if (!list)
        return within(file, list.error());
    for (const auto &item : list->toArray()) {
        const QJsonObject entry = item.toObject();
        GB_LET(const HostList hosts, secretHosts(toStringList(entry["hosts"])));
        const Secret secret{entry["name"].toString(), entry["placeholder"].toString().toLatin1(),
                            entry["value"].toString().toUtf8(), hosts,
                            QDateTime::fromString(entry["expires"].toString(), Qt::ISODate)};
        if (secret.placeholder.isEmpty() || secret.value.isEmpty() != hosts.isEmpty())
            return failure("%1 is damaged. Delete it, and add the secrets again.", file);
        store->m_secrets += secret;
    }
    return store;
}

Result<Secret> SecretStore::add(const QString &name, const QByteArray &value, const QStringList &hosts,
                                const QDateTime &expires)
{
    if (hosts.isEmpty())
        return badInput("A secret needs the host that it is for.");
    if (value.size() < shortestSecret || value.size() > longestSecret)
        return badInput("A secret has from %1 to %2 bytes.", shortestSecret, longestSecret);
    if (!value.isValidUtf8() || std::ranges::any_of(value, [](char c) { return static_cast<quint8>(c) < ' '; }))
        return badInput("A secret is one line of UTF-8 text.");
    GB_LET(const HostList patterns, secretHosts(hosts));
    return put({name, "glovebox-secret-" + randomId(20).toLatin1(), value, patterns, expires});
}

Result<Secret> SecretStore::addCanary(const QString &name)
{
    return put({name, "key-" + randomId(32).toLatin1()});
}

Result<Secret> SecretStore::put(Secret secret)
{
    if (!isPlainName(secret.name.toLower()))
        return badInput("%1 cannot name a secret. Use letters, digits, \"-\" and \"_\".", inQuotes(secret.name));
    QList<Secret> secrets = m_secrets;
    if (const auto old = std::ranges::find(secrets, secret.name, &Secret::name); old != secrets.end()) {
        secret.placeholder = old->placeholder;
        secrets.erase(old);
    }
    GB_TRY(save(secrets << secret));
    return secret;
}

Result<> SecretStore::remove(const QString &name)
{
    QList<Secret> secrets = m_secrets;
    if (secrets.removeIf([&](const Secret &secret) { return secret.name == name; }) == 0)
        return failure(ErrorKind::NotFound, "There is no secret named %1.", inQuotes(name));
    return save(secrets);
}

Result<> SecretStore::save(const QList<Secret> &secrets)
{
    QJsonArray list;
    for (const Secret &secret : secrets) {
        QJsonObject entry = secret.describe();
        entry["value"] = QString::fromUtf8(secret.value);
        list += entry;
    }
    GB_TRY(makePrivateFolder(QFileInfo(m_file).path()));
    GB_TRY(writeFile(m_file, toJson(list)));
    QFile::setPermissions(m_file, QFile::ReadOwner | QFile::WriteOwner);
    m_secrets = secrets;
    return {};
}

} // namespace glovebox
