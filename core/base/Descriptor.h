#pragma once

#include <cerrno>
#include <utility>

#include <unistd.h>

namespace glovebox {

/// Closes a file descriptor, and leaves errno alone.
class Descriptor {
public:
    explicit Descriptor(long number) : m_number(static_cast<int>(number)) {}
    Descriptor(Descriptor &&other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    ~Descriptor()
    {
        const int cause = errno;
        if (isOpen())
            close(m_number);
        errno = cause;
    }

    bool isOpen() const { return m_number >= 0; }
    int number() const { return m_number; }

private:
    int m_number;
};

} // namespace glovebox
