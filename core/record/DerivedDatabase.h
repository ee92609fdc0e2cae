#pragma once

#include "base/Home.h"
#include "record/Database.h"

namespace glovebox {

/// A database that holds only what can be read again from the sessions. It is made if need be, and replaced if it is
/// damaged or of another version. `path` is in a folder directly in the data folder.
Result<Database> openDerivedDatabase(const Home &home, const QString &path, const char *schema, int version);

} // namespace glovebox
