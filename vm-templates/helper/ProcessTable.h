#pragma once

#include <map>
#include <string>
#include <string_view>

#include <sys/types.h>

namespace glovebox::helper {

/// Times are in the kernel's ticks, of 10 ms.
struct ProcessState {
    char state = '\0'; ///< As in ps; none if there is no such process.
    pid_t parent = 0;
    pid_t session = 0;
    /// Its processor time, with that of the children that it has waited for.
    long long ticks = 0;
    /// Since the boot.
    long long startedAt = 0;

    /// From a line of /proc/PID/stat.
    static ProcessState parse(std::string_view line);
};

using ProcessTable = std::map<pid_t, ProcessState>;

ProcessState processState(pid_t pid);
/// Without the kernel's own threads.
ProcessTable processTable();

/// Tells the work that an input can have caused from work in the background.
struct Foreground {
    /// The program with the keyboard, or 0.
    pid_t focused = 0;
    /// The parent of the commands that the host runs.
    pid_t server = 0;
    long long inputAt = 0;

    bool contains(const ProcessTable &table, pid_t pid) const;
};

/// Whether, by the text of /proc/timer_list, a program will be woken within so many nanoseconds. True if it cannot
/// tell.
bool hasTimerWithin(std::string_view timerList, long long nanoseconds);

} // namespace glovebox::helper
