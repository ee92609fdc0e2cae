#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <QStringList>

namespace glovebox {

/// What a confined program may do with this machine's files. It can read those that are in no list, and nothing more.
/// Paths are absolute, later lists win, and one that does not exist is passed over.
struct View {
    /// They seem writable, but the changes end with the program.
    QStringList throwaway;
    /// A socket that is named here can be connected to.
    QStringList writable;
    // Neither these nor the folders above them can be renamed or replaced.
    QStringList pinned;
    QStringList readOnly;
    QStringList hidden;

    /// For an agent that is started from this process's working folder and environment.
    static Result<View> forAgent(const Home &home);

    QString toText() const;
    static Result<View> fromText(const QString &text);
};

} // namespace glovebox
