#pragma once

#include "secrets/Secret.h"
#include "vault/Vault.h"

namespace glovebox {

/// The installation's secrets, in a file in which their values are encrypted. Copies share them.
class SecretStore {
public:
    static Result<std::shared_ptr<SecretStore>> open(const QString &file, const Keyring &keyring = Keyring());

    /// The store as a sandbox sees it that was given these.
    std::shared_ptr<SecretStore> givenOnly(const QStringList &names) const;
    Result<> checkNames(const QStringList &names) const;
    /// Decrypts the values, and encrypts any that the file holds in plain text.
    Task<Result<>> unlock(Prompt prompt) const;
    /// Fails unless the secrets that were given can be used. The keyring asks nobody if there are none.
    Task<Result<>> unlockGiven() const;
    const Vault &vault() const;

    QList<Secret> all() const;
    /// Replaces a secret of the same name, and keeps its placeholder. Blocks, unless the store is unlocked.
    Result<Secret> add(const QString &name, const QByteArray &value, const QStringList &hosts,
                       const QDateTime &expires);
    Result<Secret> addCanary(const QString &name);
    Result<> remove(const QString &name);

private:
    struct Contents;

    std::shared_ptr<Contents> m_contents;
    std::optional<QStringList> m_given;
};

} // namespace glovebox
