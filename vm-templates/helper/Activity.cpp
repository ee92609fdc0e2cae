#include "Activity.h"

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

bool isIdle()
{
    const std::string counters = fileContent("/proc/stat");
    return numberAfter(counters, "procs_running ") <= 1 && numberAfter(counters, "procs_blocked ") == 0;
}

bool waitUntilIdle(const Request &request, Milliseconds timeout)
{
    return holdsRepeatedly(request, timeout, isIdle);
}

bool waitUntilAsleep(const Request &request, pid_t pid, Milliseconds timeout)
{
    return holdsRepeatedly(request, timeout, [pid] {
        const char state = processState(pid).state;
        return state == 'S' || state == 'Z' || state == '\0';
    });
}

} // namespace glovebox::helper
