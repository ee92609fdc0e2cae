#pragma once

#include "record/Event.h"
#include "vault/Vault.h"

#include <functional>

namespace glovebox {

// An event that held a password has the fact "password", and its text "sealed" holds what was taken out, encrypted.

/// Is given a session's events in order, and takes the passwords out of each. Returns those that it met.
using Concealer = std::function<QStringList(Event &)>;

/// Gives the public half of the vault's key, and may block.
using VaultKey = std::function<Result<QByteArray>()>;

/// Seals the events of one session, with a key of that session's own, which each carries sealed for the vault. So it
/// can seal one afresh when more is known, and never needs the keyring for that.
class EventSealer {
public:
    explicit EventSealer(VaultKey vaultKey) : m_vaultKey(std::move(vaultKey)) {}

    /// The event may have been sealed here before. Returns whether it changed. Blocks while the vault's key is made.
    Result<bool> seal(Event &event, Concealer &conceal);

private:
    VaultKey m_vaultKey;
    KeyPair m_keys = KeyPair::generate();
    QByteArray m_sealedKey;
};

/// False in a redacted copy, which keeps the fact and drops the text.
bool isSealed(const Event &event);

/// Puts back what was taken out, and returns the passwords. The event's texts must not have been cut.
/// Fails as NotFound if it was sealed for another vault.
Result<QStringList> unsealEvent(Event &event, const KeyPair &vaultKeys);

/// Empty if nothing in the session is sealed, or this installation has no key. Only otherwise is the keyring asked.
Result<std::optional<KeyPair>> keysForSession(const QString &path, const Vault &vault, Prompt prompt);

/// The passwords of a session, as far as they were sealed for this vault.
Result<QStringList> passwordsInSession(const QString &path, const Vault &vault, Prompt prompt);

} // namespace glovebox
