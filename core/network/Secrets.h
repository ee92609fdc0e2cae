#pragma once

#include "policy/HostPattern.h"

#include <QDateTime>
#include <QJsonObject>

namespace glovebox {

/// A value that the guest knows only by its placeholder. One without hosts is a canary: it may go nowhere.
struct Secret {
    QString name;
    QByteArray placeholder;
    QByteArray value;
    HostList hosts;
    /// Never, if invalid.
    QDateTime expires;

    bool isFor(const Endpoint &endpoint) const;
    bool hasExpired() const;
    /// Without the value.
    QJsonObject describe() const;
};

/// The installation's secrets, in a file that only the engine's account can read.
class SecretStore {
public:
    static Result<std::shared_ptr<SecretStore>> open(const QString &file);

    const QList<Secret> &all() const { return m_secrets; }
    /// Replaces a secret of the same name, and keeps its placeholder.
    Result<Secret> add(const QString &name, const QByteArray &value, const QStringList &hosts,
                       const QDateTime &expires);
    Result<Secret> addCanary(const QString &name);
    Result<> remove(const QString &name);

private:
    Result<Secret> put(Secret secret);
    Result<> save(const QList<Secret> &secrets);

    QString m_file;
    QList<Secret> m_secrets;
};

} // namespace glovebox
