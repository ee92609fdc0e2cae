#include "Rest.h"

#include "Activity.h"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

namespace glovebox::helper {

namespace {

using Ticks = std::chrono::duration<long long, std::centi>;

/// "asleep" or "idle", or null if it stayed busy.
const char *awaitIdleGuest(const XConnection &x, const Request &request, Milliseconds timeout, Milliseconds interval)
{
    const std::chrono::nanoseconds horizon = Milliseconds(request.required<int>("horizonMs"));
    // A browser sleeps between the frames in which it draws, so with a timer due, one quiet moment proves nothing.
    constexpr auto longestGapInDrawing = 40ms;
    auto quietSince = Clock::now();
    int quietLooks = 0;
    for (const auto deadline = quietSince + timeout; Clock::now() < deadline;
         request.pause(quietLooks > 0 ? 3ms : interval)) {
        quietLooks = isIdle() ? quietLooks + 1 : 0;
        if (quietLooks == 1) {
            quietSince = Clock::now();
            // X may be asleep, with drawing still to do, until the graphics card answers.
            x.roundTrip();
        } else if (quietLooks == 2 && !hasTimerWithin(fileContent("/proc/timer_list"), horizon.count()) && isIdle()) {
            return "asleep";
        } else if (quietLooks > 2 && Clock::now() - quietSince >= longestGapInDrawing) {
            return "idle";
        }
    }
    return nullptr;
}

pid_t ownerOf(const XConnection &x, xcb_window_t window)
{
    const std::vector<uint32_t> pid = x.property(window, "_NET_WM_PID");
    return pid.empty() ? 0 : static_cast<pid_t>(pid.front());
}

std::filesystem::path programOf(pid_t pid)
{
    std::error_code hasEnded;
    return std::filesystem::read_symlink("/proc/" + std::to_string(pid) + "/exe", hasEnded);
}

/// Whether it may be about to open its first window. A browser's further processes run the same program as one that
/// has.
bool isStartingProgram(const XConnection &x, pid_t pid)
{
    if (fileContent("/proc/" + std::to_string(pid) + "/maps").find("/libxcb.so") == std::string::npos)
        return false;
    const std::filesystem::path program = programOf(pid);
    return std::ranges::none_of(x.property(x.root(), "_NET_CLIENT_LIST"),
                                [&](xcb_window_t window) { return programOf(ownerOf(x, window)) == program; });
}

} // namespace

Reply awaitRest(Desktop *desktop, const Request &request)
{
    const auto x = desktop->connection();
    const auto now = [] { return std::chrono::duration_cast<Ticks>(Clock::now().time_since_epoch()).count(); };
    const Milliseconds inputAge(request.required<long long>("inputAgeMs"));
    const long long inputAt = now() - std::chrono::ceil<Ticks>(inputAge).count() - 1;
    // Looking takes an emulated CPU from the program that is waited for, so a long wait looks less often.
    const Milliseconds interval = std::clamp(inputAge / 32, 4ms, 40ms);
    if (const char *state = awaitIdleGuest(*x, request, 200ms, interval))
        return {{{"state", state}}};

    const long long start = now();
    const ProcessTable before = processTable();
    if (const char *state = awaitIdleGuest(*x, request, 300ms, std::max(interval, 10ms)))
        return {{{"state", state}}};
    const ProcessTable after = processTable();
    const long long elapsed = now() - start;

    const Foreground foreground{ownerOf(*x, x->activeWindow()), getpid(), inputAt};
    long long ticks = 0;
    bool isWaiting = false;
    for (const auto &[pid, process] : after) {
        if (!foreground.contains(after, pid))
            continue;
        const ProcessState earlier = before.contains(pid) ? before.at(pid) : ProcessState();
        const auto wantsToRun = [](char state) { return state == 'R' || state == 'D'; };
        ticks += process.ticks - earlier.ticks;
        isWaiting = isWaiting || (wantsToRun(process.state) && wantsToRun(earlier.state));
        if ((process.ticks > earlier.ticks || wantsToRun(process.state)) && process.startedAt >= inputAt &&
            isStartingProgram(*x, pid))
            return {{{"state", "starting"}}};
    }
    return {{{"state", isWaiting || 4 * ticks >= elapsed ? "busy" : "idle"}}};
}

} // namespace glovebox::helper
