#include "System.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace glovebox::helper {

int checked(long result, const std::string &what)
{
    if (result < 0)
        throw Problem("Cannot " + what + ": " + std::strerror(errno) + ".");
    return static_cast<int>(result);
}

void Fd::close()
{
    if (isOpen())
        ::close(std::exchange(m_fd, -1));
}

Pipe makePipe()
{
    int ends[2];
    checked(pipe2(ends, O_CLOEXEC), "make a pipe");
    return {Fd(ends[0]), Fd(ends[1])};
}

Fd memoryFile(std::string_view content)
{
    Fd file(checked(memfd_create("data", MFD_CLOEXEC), "make a file in memory"));
    checked(writeAll(file.get(), content) ? lseek(file.get(), 0, SEEK_SET) : -1, "fill a file in memory");
    return file;
}

std::string readSome(int fd, size_t limit)
{
    std::string data(limit, '\0');
    const ssize_t count = TEMP_FAILURE_RETRY(read(fd, data.data(), limit));
    data.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
    return data;
}

std::string readUpTo(int fd, size_t limit)
{
    std::string data;
    while (data.size() < limit) {
        const std::string part = readSome(fd, std::min(limit - data.size(), data.size() + 4 * kibibyte));
        if (part.empty())
            break;
        data += part;
    }
    return data;
}

size_t bytesWaiting(int fd)
{
    int count = 0;
    return ioctl(fd, FIONREAD, &count) == 0 ? static_cast<size_t>(count) : 0;
}

bool writeAll(int fd, std::string_view data)
{
    while (!data.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(fd, data.data(), data.size()));
        if (count < 0)
            return false;
        data.remove_prefix(static_cast<size_t>(count));
    }
    return true;
}

std::string fileContent(const std::string &path)
{
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return readUpTo(file.get(), 64 * mebibyte);
}

void putFile(const std::string &path, std::string_view content)
{
    const Fd file(checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), "open " + path));
    checked(writeAll(file.get(), content) ? 0 : -1, "write " + path);
}

long long numberAfter(std::string_view text, std::string_view key)
{
    long long number = 0;
    if (const size_t at = text.find(key); at != std::string_view::npos)
        std::from_chars(text.data() + at + key.size(), text.data() + text.size(), number);
    return number;
}

void logLine(const std::string &line)
{
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    const long milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
    writeAll(STDERR_FILENO, "glovebox-helper at " + std::to_string(milliseconds) + " ms: " + line + "\n");
}

} // namespace glovebox::helper
