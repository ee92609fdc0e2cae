#pragma once

#include "base/Result.h"

#include <QJsonObject>

namespace glovebox {

/// WebAuthn's spelling of bytes: Base64 for URLs, without padding.
QString toBase64Url(const QByteArray &bytes);
/// Empty if it is malformed.
QByteArray fromBase64Url(const QJsonValue &untrusted);

/// The public half of a passkey, and the page that it was made for.
struct Passkey {
    /// A SubjectPublicKeyInfo in DER.
    QByteArray publicKey;
    /// As a browser spells it, such as "https://desk.example:8443".
    QString origin;

    /// From an object's "key" and "origin". Takes P-256, and RSA of 2,048 bits.
    static Result<Passkey> fromJson(const QJsonObject &untrusted);

    /// The start of the key's hash, by which people know the device.
    QString id() const;

    /// Passes if this key signed `challenge` on its own page, for a person who unlocked the device. An assertion has
    /// "authenticator_data", "client_data" and "signature".
    Result<> check(const QJsonObject &untrustedAssertion, const QByteArray &challenge) const;
};

} // namespace glovebox
