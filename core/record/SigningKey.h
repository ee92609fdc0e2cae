#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <functional>
#include <memory>

struct evp_pkey_st;

namespace glovebox {

/// The Ed25519 key that signs session files. Copies share it, and any thread may use it.
class SigningKey {
public:
    /// The installation's key, made at first use.
    static Result<SigningKey> of(const Home &home);
    /// A new one, which is kept nowhere.
    static Result<SigningKey> generate();
    using Signer = std::function<Result<QString>(const QByteArray &message)>;
    /// One that another process holds.
    static SigningKey heldElsewhere(QString publicKey, Signer signer);
    static QString fileIn(const Home &home) { return home.data + "/keys/signing.pem"; }

    /// "ed25519:" and 64 hexadecimal digits.
    const QString &publicKey() const { return m_publicKey; }
    /// In hexadecimal.
    Result<QString> sign(const QByteArray &message) const;

private:
    static Result<SigningKey> adopt(evp_pkey_st *key);

    std::shared_ptr<evp_pkey_st> m_key;
    QString m_publicKey;
    Signer m_signer;
};

/// Of the key that signs the home's sessions, which for a service's operator is not their own.
Result<QString> publicKeyOf(const Home &home);

/// A public key as someone pasted it, in the form of SigningKey::publicKey().
Result<QString> parsePublicKey(const QString &text);

bool isSignedBy(const QString &publicKey, const QByteArray &message, const QString &signature);

} // namespace glovebox
