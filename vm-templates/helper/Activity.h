#pragma once

#include "Request.h"

#include <sys/types.h>

namespace glovebox::helper {

struct ProcessState {
    char state = '\0'; ///< As in ps; none if there is no such process.
    pid_t parent = 0;
    pid_t session = 0;
};

ProcessState processState(pid_t pid);

/// Whether, in time, a few samples in a row found nothing else running or waiting for the disk.
bool waitUntilIdle(const Request &request, Milliseconds timeout);

/// The same for the main thread of one process.
bool waitUntilAsleep(const Request &request, pid_t pid, Milliseconds timeout);

} // namespace glovebox::helper
