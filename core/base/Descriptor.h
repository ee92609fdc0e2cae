#pragma once

#include "base/Result.h"

#include <optional>

namespace glovebox {

/// Closes a file descriptor, and leaves errno alone.
class Descriptor {
public:
    explicit Descriptor(long number = -1) : m_number(static_cast<int>(number)) {}
    Descriptor(Descriptor &&other) noexcept : m_number(other.release()) {}
    Descriptor &operator=(Descriptor &&other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor();

    bool isOpen() const { return m_number >= 0; }
    int number() const { return m_number; }
    int release() { return std::exchange(m_number, -1); }

private:
    int m_number;
};

/// Two connected Unix sockets of this type, such as SOCK_STREAM.
Result<std::pair<Descriptor, Descriptor>> socketPair(int type);

struct Datagram {
    QByteArray bytes;
    Descriptor attached;
};

/// `flags` are those of send() and recv().
bool sendDatagram(int socket, QByteArray bytes, int attached = -1, int flags = 0);
/// Without bytes at the end, and empty on an error.
std::optional<Datagram> receiveDatagram(int socket, int flags = 0);

} // namespace glovebox
