#pragma once

#include <QString>

namespace glovebox {

/// The account that the engine runs under when root starts it, and that account's folder.
inline constexpr auto serviceAccountName = "glovebox";
inline constexpr auto serviceAccountFolder = "/var/lib/glovebox";

/// Where one installation keeps its state.
struct Home {
    QString config;  ///< What the user writes.
    QString data;    ///< Sessions and keys.
    QString cache;   ///< What can be built again.
    QString runtime; ///< Sockets and locks.

    /// All under GLOVEBOX_HOME if set; else the service account's folder for root, and the XDG folders for others.
    static Home fromEnvironment();
    static Home under(const QString &folder);

    QString templates() const { return config + "/templates"; }
    QString sessions() const { return data + "/sessions"; }
    QString engineLog() const { return data + "/engine.log"; }
    QString images() const { return cache + "/images"; }
    QString machines() const { return cache + "/machines"; }
    QString engineLock() const { return runtime + "/engine.lock"; }
    QString operatorSocket() const { return runtime + "/operator.sock"; }
};

} // namespace glovebox
