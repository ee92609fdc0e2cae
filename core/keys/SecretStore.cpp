#include "keys/SecretStore.h"

#include "base/Clock.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "base/Worker.h"

#include <QFileInfo>

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype shortestSecret = 3;
constexpr qsizetype maxSecretLength = 16 * KiB;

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

QString bootId()
{
    return readFile("/proc/sys/kernel/random/boot_id", KiB).value_or(QByteArray()).trimmed();
}

Milliseconds uptimeAt(const QDateTime &date)
{
    return date.isValid() ? uptime() + Milliseconds(QDateTime::currentDateTimeUtc().msecsTo(date)) : noTimeout;
}

Result<KeyPair> keysOf(const Vault &vault, Prompt prompt)
{
    GB_TRY(vault.publicKey());
    return vault.open(prompt);
}

/// One entry of the file.
struct StoredSecret {
    Secret secret;
    QByteArray box;
    QDateTime added;
    /// Whose uptime the deadline is.
    QString boot;

    QString name() const { return secret.name; }
    /// As files were before they were encrypted.
    bool isPlain() const { return box.isEmpty() && !secret.value.isEmpty(); }

    static Result<StoredSecret> fromJson(const QJsonObject &entry)
    {
        const auto date = [&entry](const char *name) {
            return QDateTime::fromString(entry[name].toString(), Qt::ISODate);
        };
        GB_LET(const HostList hosts, secretHosts(toStringList(entry["hosts"])));
        StoredSecret one{{entry["name"].toString(), entry["placeholder"].toString().toLatin1(),
                          entry["value"].toString().toUtf8(), hosts, date("expires"), uptimeAt(date("expires"))},
                         QByteArray::fromBase64(entry["sealed"].toString().toLatin1()),
                         date("added"),
                         bootId()};
        if (!one.secret.expires.isValid())
            return one;
        if (entry["boot"] == one.boot)
            one.secret.deadline = Milliseconds(entry["deadline"].toInteger());
        // After a restart only the date is left, and one before the secret's making is wrong.
        else if (entry["expired"].toBool() || (one.added.isValid() && QDateTime::currentDateTimeUtc() < one.added))
            one.secret.deadline = {};
        return one;
    }

    QJsonObject toJson() const
    {
        QJsonObject entry = secret.describe();
        entry[isPlain() ? "value" : "sealed"] = QString::fromUtf8(isPlain() ? secret.value : box.toBase64());
        if (secret.expires.isValid()) {
            entry["added"] = added.toString(Qt::ISODate);
            entry["boot"] = boot;
            entry["deadline"] = qint64(secret.deadline.count());
        }
        return entry;
    }
};

} // namespace

struct SecretStore::Contents {
    QString file;
    Vault vault;
    std::optional<KeyPair> keys;
    QList<StoredSecret> secrets;

    Result<> useKeys(const KeyPair &opened)
    {
        keys = opened;
        const bool hasPlainValues = std::ranges::any_of(secrets, &StoredSecret::isPlain);
        for (StoredSecret &one : secrets) {
            if (!one.box.isEmpty())
                one.secret.value = unseal(opened, one.box).value_or(QByteArray());
        }
        return hasPlainValues ? save(secrets) : Result<>();
    }

    Result<Secret> put(Secret secret)
    {
        if (!isPlainName(secret.name.toLower()))
            return badInput("%1 cannot name a secret. Use letters, digits, \"-\" and \"_\".", inQuotes(secret.name));
        QList<StoredSecret> changed = secrets;
        if (const auto old = std::ranges::find(changed, secret.name, &StoredSecret::name); old != changed.end()) {
            secret.placeholder = old->secret.placeholder;
            changed.erase(old);
        }
        GB_TRY(save(changed << StoredSecret{secret, {}, QDateTime::currentDateTimeUtc(), bootId()}));
        return secret;
    }

    Result<> save(QList<StoredSecret> changed)
    {
        QJsonArray list;
        for (StoredSecret &one : changed) {
            if (one.isPlain() && keys) {
                GB_LET(one.box, sealFor(keys->publicKey, one.secret.value));
            }
            list += one.toJson();
        }
        GB_TRY(writePrivateFile(file, toJson(list)));
        secrets = changed;
        return {};
    }
};

Result<std::shared_ptr<SecretStore>> SecretStore::open(const QString &file, const Keyring &keyring)
{
    auto store = std::make_shared<SecretStore>();
    store->m_contents = std::make_shared<Contents>(Contents{file, Vault(QFileInfo(file).path(), keyring)});
    if (!QFileInfo::exists(file))
        return store;
    GB_LET(const QByteArray content, readFile(file, 16 * MiB));
    const auto list = parseJson(content);
    if (!list)
        return within(file, list.error());
    for (const auto &item : list->toArray()) {
        GB_LET(const StoredSecret one, StoredSecret::fromJson(item.toObject()));
        if (one.secret.placeholder.isEmpty() || (one.secret.value + one.box).isEmpty() != one.secret.hosts.isEmpty())
            return failure("%1 is damaged. Delete it, and add the secrets again.", file);
        store->m_contents->secrets += one;
    }
    return store;
}

std::shared_ptr<SecretStore> SecretStore::givenOnly(const QStringList &names) const
{
    auto view = std::make_shared<SecretStore>(*this);
    view->m_given = names;
    return view;
}

Result<> SecretStore::checkNames(const QStringList &names) const
{
    QStringList known;
    std::ranges::transform(m_contents->secrets, std::back_inserter(known), &StoredSecret::name);
    for (const QString &name : names) {
        if (!known.contains(name)) {
            return badInput("There is no secret named %1.%2 `glovebox secret list` shows them.", inQuotes(name),
                            didYouMean(name, known));
        }
    }
    return {};
}

Task<Result<>> SecretStore::unlock(Prompt prompt) const
{
    const auto contents = m_contents;
    GB_CO_LET(const KeyPair keys,
              co_await runBlocking([vault = contents->vault, prompt] { return keysOf(vault, prompt); }));
    co_return contents->useKeys(keys);
}

Task<Result<>> SecretStore::unlockGiven() const
{
    const SecretStore store = *this;
    const auto isMissing = [](const Secret &one) { return one.isGiven && !one.hosts.isEmpty() && one.value.isEmpty(); };
    const auto isUnread = [](const StoredSecret &one) { return one.isPlain() || !one.box.isEmpty(); };
    if (std::ranges::any_of(store.all(), isMissing))
        GB_CO_TRY(co_await store.unlock(Prompt::IfLocked));
    // The others' values are only kept out of replies and transfers, which is no reason not to start.
    else if (!store.m_contents->keys && std::ranges::any_of(store.m_contents->secrets, isUnread))
        std::ignore = co_await store.unlock(Prompt::Never);
    for (const Secret &secret : store.all()) {
        if (isMissing(secret))
            co_return failure("The secret %1 was encrypted with another key. Add it again.", inQuotes(secret.name));
    }
    co_return {};
}

const Vault &SecretStore::vault() const
{
    return m_contents->vault;
}

QList<Secret> SecretStore::all() const
{
    QList<Secret> secrets;
    for (const StoredSecret &one : std::as_const(m_contents->secrets)) {
        secrets += one.secret;
        secrets.last().isGiven = !m_given || m_given->contains(one.name());
    }
    return secrets;
}

Result<Secret> SecretStore::add(const QString &name, const QByteArray &value, const QStringList &hosts,
                                const QDateTime &expires)
{
    if (hosts.isEmpty())
        return badInput("A secret needs the host that it is for.");
    if (value.size() < shortestSecret || value.size() > maxSecretLength)
        return badInput("A secret has from %1 to %2 bytes.", shortestSecret, maxSecretLength);
    if (!value.isValidUtf8() || std::ranges::any_of(value, [](char c) { return static_cast<quint8>(c) < ' '; }))
        return badInput("A secret is one line of UTF-8 text.");
    GB_LET(const HostList patterns, secretHosts(hosts));
    if (!m_contents->keys) {
        GB_LET(const KeyPair keys, keysOf(vault(), Prompt::Never));
        GB_TRY(m_contents->useKeys(keys));
    }
    return m_contents->put(
        {name, "glovebox-secret-" + randomId(20).toLatin1(), value, patterns, expires, uptimeAt(expires)});
}

Result<Secret> SecretStore::addCanary(const QString &name)
{
    return m_contents->put({name, "key-" + randomId(32).toLatin1()});
}

Result<> SecretStore::remove(const QString &name)
{
    QList<StoredSecret> secrets = m_contents->secrets;
    if (secrets.removeIf([&](const StoredSecret &one) { return one.name() == name; }) == 0)
        return failure(ErrorKind::NotFound, "There is no secret named %1.", inQuotes(name));
    return m_contents->save(secrets);
}

} // namespace glovebox
