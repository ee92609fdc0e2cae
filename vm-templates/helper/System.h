#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace glovebox::helper {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

inline constexpr size_t kibibyte = 1024;
inline constexpr size_t mebibyte = 1024 * kibibyte;

/// Ends a request with an error that the host is told.
struct Problem : std::runtime_error {
    explicit Problem(const std::string &message, const char *errorKind = "failed")
        : runtime_error(message), kind(errorKind)
    {
    }
    const char *kind;
};

inline Problem badInput(const std::string &message)
{
    return Problem(message, "bad_input");
}

/// Returns `result`, or throws "Cannot `what`" with errno's text if it is negative.
int checked(long result, const std::string &what);

/// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : m_fd(fd) {}
    Fd(Fd &&other) noexcept : m_fd(std::exchange(other.m_fd, -1)) {}
    Fd &operator=(Fd &&other) noexcept
    {
        std::swap(m_fd, other.m_fd);
        return *this;
    }
    ~Fd() { close(); }

    void close();
    int get() const { return m_fd; }
    bool isOpen() const { return m_fd >= 0; }

private:
    int m_fd = -1;
};

struct Pipe {
    Fd reader;
    Fd writer;
};

Pipe makePipe();
/// An anonymous file with this content, to be read from its start.
Fd memoryFile(std::string_view content);

/// One read. Empty at the end of the file and on failure.
std::string readSome(int fd, size_t limit);
/// Reads until the end of the file or the limit.
std::string readUpTo(int fd, size_t limit);
/// How much a pipe holds.
size_t bytesWaiting(int fd);
bool writeAll(int fd, std::string_view data);

/// Empty if the file cannot be read.
std::string fileContent(const std::string &path);
void putFile(const std::string &path, std::string_view content);

/// The number after `key` in text such as /proc/stat, or 0.
long long numberAfter(std::string_view text, std::string_view key);

/// Writes a line to the serial console.
void logLine(const std::string &line);

} // namespace glovebox::helper
