// Preloaded, it moves the date by the number of seconds in the file that CLOCK_SHIFT names, as setting the clock would.

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

namespace {

const volatile int64_t *mapClockShift() noexcept
{
    // Glovebox starts some of its programs by descriptor. QEMU and the like keep the real time.
    if (!strstr(program_invocation_short_name, "glovebox") &&
        strncmp(program_invocation_name, "/proc/self/fd/", 14) != 0) {
        unsetenv("LD_PRELOAD");
        return nullptr;
    }
    const char *path = getenv("CLOCK_SHIFT");
    const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return nullptr;
    const void *mapped = mmap(nullptr, sizeof(int64_t), PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return static_cast<const int64_t *>(mapped);
}

const volatile int64_t *const clockShift = mapClockShift();

} // namespace

/// Root's engine starts with a cleared environment, which would leave this library behind.
extern "C" int clearenv() noexcept
{
    char **kept = environ;
    for (char **entry = environ; *entry; ++entry) {
        if (strncmp(*entry, "LD_PRELOAD=", 11) == 0 || strncmp(*entry, "CLOCK_SHIFT=", 12) == 0)
            *kept++ = *entry;
    }
    *kept = nullptr;
    return 0;
}

extern "C" int clock_gettime(clockid_t clock, timespec *now) noexcept
{
    const int result = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
    if (clockShift && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE))
        now->tv_sec += *clockShift;
    return result;
}

extern "C" int gettimeofday(timeval *now, void *) noexcept
{
    timespec exact{};
    const int result = clock_gettime(CLOCK_REALTIME, &exact);
    *now = {exact.tv_sec, exact.tv_nsec / 1000};
    return result;
}

extern "C" time_t time(time_t *copy) noexcept
{
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    return copy ? *copy = now.tv_sec : now.tv_sec;
}
