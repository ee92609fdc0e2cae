#pragma once

#include "base/Result.h"

namespace glovebox {

// libsodium's authenticated encryption. What is boxed is padded first, so that a box does not tell its length.

struct KeyPair {
    QByteArray publicKey;
    QByteArray privateKey;

    static KeyPair generate();
    static Result<KeyPair> fromPrivateKey(const QByteArray &privateKey);
};

/// Needs only the public key, and only the private one undoes it.
Result<QByteArray> sealFor(const QByteArray &publicKey, const QByteArray &plain);
/// Empty if it was sealed for another key, or changed.
std::optional<QByteArray> unseal(const KeyPair &keys, const QByteArray &untrustedBox);

} // namespace glovebox
