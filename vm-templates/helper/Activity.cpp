#include "Activity.h"

#include <sstream>

namespace glovebox::helper {

namespace {

template <typename Condition>
bool holdsRepeatedly(const Request &request, Milliseconds timeout, Condition condition)
{
    constexpr int samplesNeeded = 4;
    const auto deadline = Clock::now() + timeout;
    for (int samples = 0;; request.pause(4ms)) {
        samples = condition() ? samples + 1 : 0;
        if (samples == samplesNeeded)
            return true;
        if (Clock::now() >= deadline)
            return false;
    }
}

} // namespace

ProcessState processState(pid_t pid)
{
    const std::string line = fileContent("/proc/" + std::to_string(pid) + "/stat");
    ProcessState process;
    pid_t group = 0;
    // The name before these fields is in brackets, and may hold anything.
    std::istringstream(line.substr(line.rfind(')') + 1)) >> process.state >> process.parent >> group >> process.session;
    return process;
}

bool waitUntilIdle(const Request &request, Milliseconds timeout)
{
    return holdsRepeatedly(request, timeout, [] {
        const std::string counters = fileContent("/proc/stat");
        return numberAfter(counters, "procs_running ") <= 1 && numberAfter(counters, "procs_blocked ") == 0;
    });
}

bool waitUntilAsleep(const Request &request, pid_t pid, Milliseconds timeout)
{
    return holdsRepeatedly(request, timeout, [pid] {
        const char state = processState(pid).state;
        return state == 'S' || state == 'Z' || state == '\0';
    });
}

} // namespace glovebox::helper
