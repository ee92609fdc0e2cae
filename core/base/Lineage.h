#pragma once

#include <QStringList>

#include <sys/types.h>

namespace glovebox {

/// A process's ancestors, its parent first and without the system's first process. Each has a name that no other
/// process has or will have, on any machine.
struct Lineage {
    QStringList ancestors;
    /// The nearest one that does not merely pass its own standard input on, as `sh -c` or a wrapper script does.
    QString starter;

    static Lineage of(pid_t process);
};

} // namespace glovebox
