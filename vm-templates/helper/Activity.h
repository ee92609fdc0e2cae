#pragma once

#include "ProcessTable.h"
#include "Request.h"

#include <sys/types.h>

namespace glovebox::helper {

/// Whether nothing else is running or waiting for the disk at this moment.
bool isIdle();

/// Whether, in time, a few samples in a row found nothing else running or waiting for the disk.
bool waitUntilIdle(const Request &request, Milliseconds timeout);

/// The same for the main thread of one process.
bool waitUntilAsleep(const Request &request, pid_t pid, Milliseconds timeout);

} // namespace glovebox::helper
