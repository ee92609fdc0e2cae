#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QStringList>

namespace glovebox {

/// Runs a program without a shell and returns its standard output. A failure quotes its standard error.
Task<Result<QByteArray>> runProgram(QString program, QStringList arguments, Milliseconds timeout);

/// The last error in what `glovebox` printed, without the program's name. All of `printed` if it has none.
QString lastGloveboxError(const QString &printed);

/// Starts a program that outlives this one, and holds none of its streams open.
Result<> startDetached(const QString &program, const QStringList &arguments);

/// Names a folder in place of this program's own, for an account that cannot reach that by its path.
inline constexpr auto programFolderVariable = "GLOVEBOX_PROGRAM_FOLDER";

/// One of Glovebox's programs, which lie in one folder.
QString installedProgram(const QString &name);

/// Looks in PATH, then in the system folders that an ordinary user's PATH lacks. Empty if not installed.
QString findProgram(const QString &name);

} // namespace glovebox
