#pragma once

#include "Request.h"
#include "Spawn.h"

namespace glovebox::helper {

// With the desktop user's rights, except for a read-only write, which root must own.
Reply listFiles(const Request &request);
Reply readFilePart(const Request &request);
Reply writeFilePart(const Request &request);

Reply readClipboard(const Environment &environment, const Request &request);
Reply writeClipboard(const Environment &environment, const Request &request);

} // namespace glovebox::helper
