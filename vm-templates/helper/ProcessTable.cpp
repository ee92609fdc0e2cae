#include "ProcessTable.h"

#include "System.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

namespace glovebox::helper {

namespace {

bool descendsFrom(const ProcessTable &table, pid_t pid, pid_t ancestor)
{
    // Bounded, since a table that was read while processes came and went can hold a loop.
    for (size_t depth = 0; depth < table.size() && table.contains(pid); ++depth) {
        if (pid == ancestor)
            return true;
        pid = table.at(pid).parent;
    }
    return false;
}

} // namespace

ProcessState ProcessState::parse(std::string_view line)
{
    // The name before these fields is in brackets, and may hold anything.
    const size_t nameEnd = line.rfind(") ");
    if (nameEnd == std::string_view::npos || nameEnd + 2 >= line.size())
        return {};
    line.remove_prefix(nameEnd + 2);
    const char state = line.front();
    // Numbered as in proc(5).
    std::array<long long, 23> fields{};
    for (size_t number = 4; number < fields.size() && line.find(' ') != std::string_view::npos; ++number) {
        line.remove_prefix(line.find(' ') + 1);
        std::from_chars(line.data(), line.data() + line.size(), fields[number]);
    }
    return {state, static_cast<pid_t>(fields[4]), static_cast<pid_t>(fields[6]),
            fields[14] + fields[15] + fields[16] + fields[17], fields[22]};
}

ProcessState processState(pid_t pid)
{
    return ProcessState::parse(fileContent("/proc/" + std::to_string(pid) + "/stat"));
}

ProcessTable processTable()
{
    constexpr pid_t parentOfKernelThreads = 2;
    const std::string kernelThreads = " 2 " + fileContent("/proc/2/task/2/children");
    ProcessTable table;
    for (const auto &entry : std::filesystem::directory_iterator("/proc")) {
        const std::string name = entry.path().filename();
        pid_t pid = 0;
        std::from_chars(name.data(), name.data() + name.size(), pid);
        if (pid == 0 || kernelThreads.find(' ' + name + ' ') != std::string::npos)
            continue;
        if (const ProcessState process = processState(pid); process.state && process.parent != parentOfKernelThreads)
            table[pid] = process;
    }
    return table;
}

bool Foreground::contains(const ProcessTable &table, pid_t pid) const
{
    return descendsFrom(table, pid, focused) ||
           (table.at(pid).startedAt >= inputAt && !descendsFrom(table, pid, server));
}

bool hasTimerWithin(std::string_view timerList, long long nanoseconds)
{
    if (!timerList.starts_with("Timer List"))
        return true;
    // The others are the kernel's own, such as its tick.
    constexpr std::array wakeUps{", hrtimer_wakeup", ", timerfd_tmrproc", ", posix_timer_fn", ", it_real_fn"};
    return std::ranges::any_of(wakeUps, [&](std::string_view function) {
        for (size_t at = timerList.find(function); at != std::string_view::npos;
             at = timerList.find(function, at + 1)) {
            if (numberAfter(timerList.substr(at), "[in ") <= nanoseconds)
                return true;
        }
        return false;
    });
}

} // namespace glovebox::helper
