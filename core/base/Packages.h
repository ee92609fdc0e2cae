#pragma once

#include <QFile>

namespace glovebox {

/// The command that installs a package on this machine, given its names in Debian and in Fedora.
inline QString installCommand(const QString &inDebian, const QString &inFedora)
{
    return QFile::exists("/etc/redhat-release") ? "sudo dnf install " + inFedora : "sudo apt install " + inDebian;
}

} // namespace glovebox
