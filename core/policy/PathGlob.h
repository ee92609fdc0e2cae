#pragma once

#include "base/Result.h"

namespace glovebox {

/// Refuses a rule's `path`, as it is written, if it was meant as a regular expression that matchesPathGlob() would
/// take letter by letter.
Result<> checkPathGlob(const QString &written);

/// Percent-encodes what checkPathGlob() would refuse, which then stands for itself.
QString withoutPatternSyntax(const QString &glob);

/// "*" stands for any text, slashes included, and "/api/*" covers "/api" too. "{id}", "<id>" and ":id" stand for one
/// segment, and "/.*" is read as "/*". With `holds`, so is any other ".*" read as "*".
bool matchesPathGlob(const QString &glob, const QString &path, bool holds);

} // namespace glovebox
