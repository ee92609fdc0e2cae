#pragma once

#include "base/Home.h"
#include "base/Units.h"

#include <QMap>

namespace glovebox {

/// The user's sessions.toml.
struct RecordSettings {
    qint64 maxSessionSize = 2 * GiB;
    qint64 maxTotalSize = 20 * GiB;
    /// Names of other people's installations, by their public keys.
    QMap<QString, QString> signers;

    static QString fileIn(const Home &home) { return home.config + "/sessions.toml"; }
    /// The defaults, if there is no such file.
    static Result<RecordSettings> load(const Home &home);
};

/// "this installation", a name from the settings, or empty for a stranger.
Result<QString> nameOfSigner(const Home &home, const QString &publicKey);

/// Adds a signer to the settings, and leaves the rest of the file as it is.
Result<> trustSigner(const Home &home, const QString &name, const QString &publicKey);

} // namespace glovebox
