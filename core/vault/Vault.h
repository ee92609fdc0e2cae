#pragma once

#include "base/Home.h"
#include "vault/Boxes.h"
#include "vault/Keyring.h"

namespace glovebox {

/// The key pair to an installation's secrets and recorded passwords. The public half is in a file, so that a locked
/// keyring never keeps a password from being encrypted. The private half is in the keyring, or where there is none, in
/// the same file. Every call may block on the keyring.
class Vault {
public:
    explicit Vault(QString folder, Keyring keyring = Keyring())
        : m_folder(std::move(folder)), m_keyring(std::move(keyring))
    {
    }
    static Vault of(const Home &home) { return Vault(home.data + "/keys", Keyring::ofThisUser()); }

    QString file() const { return m_folder + "/vault.json"; }
    bool exists() const;

    /// Makes the pair at first use, which is for the engine alone to do.
    Result<QByteArray> publicKey() const;
    Result<KeyPair> open(Prompt prompt) const;
    /// Takes the private half out of the file, if there is a keyring by now. Returns whether the keyring has it.
    bool moveToKeyring() const;

private:
    /// Without the private half if the keyring has it.
    Result<KeyPair> read() const;
    Result<> write(const KeyPair &keys) const;

    QString m_folder;
    Keyring m_keyring;
};

/// Replaces the file whole or not at all. No one else can read it at any time.
Result<> writePrivateFile(const QString &path, const QByteArray &content);

} // namespace glovebox
