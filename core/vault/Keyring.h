#pragma once

#include "base/Result.h"

namespace glovebox {

/// Whether a locked keyring may ask its owner for their password.
enum class Prompt { Never, IfLocked };

/// The desktop's Secret Service, through libsecret's secret-tool. In a process of its own, it adds nothing to a
/// command's start, and a service that hangs or goes away takes nothing with it. Every call blocks.
class Keyring {
public:
    /// Without a bus there is no keyring.
    explicit Keyring(QString busAddress = {}) : m_busAddress(std::move(busAddress)) {}
    static Keyring ofThisUser();

    /// Succeeds only if it can be read back.
    Result<> store(const QByteArray &name, const QByteArray &key, const QString &label) const;
    /// An error is the end of a sentence about the keyring, such as "is locked. Unlock it, and try again."
    Result<QByteArray> find(const QByteArray &name, Prompt prompt) const;

private:
    Result<QByteArray> runTool(const QStringList &arguments, const QByteArray &input, Prompt prompt) const;

    QString m_busAddress;
};

} // namespace glovebox
