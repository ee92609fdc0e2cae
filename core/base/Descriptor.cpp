#include "base/Descriptor.h"

#include <array>
#include <cerrno>
#include <cstring>

#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

Descriptor::~Descriptor()
{
    const int cause = errno;
    if (isOpen())
        close(m_number);
    errno = cause;
}

Result<std::pair<Descriptor, Descriptor>> socketPair(int type)
{
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return systemFailure("Cannot make a pair of sockets");
    return std::pair(Descriptor(ends[0]), Descriptor(ends[1]));
}

bool sendDatagram(int socket, QByteArray bytes, int attached, int flags)
{
    iovec text{bytes.data(), static_cast<size_t>(bytes.size())};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{.msg_iov = &text, .msg_iovlen = 1};
    if (attached >= 0) {
        message.msg_control = control.data();
        message.msg_controllen = control.size();
        auto *header = new (control.data()) cmsghdr{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(CMSG_DATA(header), &attached, sizeof attached);
    }
    return sendmsg(socket, &message, flags | MSG_NOSIGNAL) >= 0;
}

std::optional<Datagram> receiveDatagram(int socket, int flags)
{
    constexpr size_t maxLength = 512;
    std::array<char, maxLength> untrusted{};
    iovec text{untrusted.data(), untrusted.size()};
    // No room for a second descriptor, so the kernel closes any that a subverted peer adds.
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{
        .msg_iov = &text, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = CMSG_LEN(sizeof(int))};
    const ssize_t size = recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC);
    if (size < 0)
        return std::nullopt;
    int attached = -1;
    const cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_type == SCM_RIGHTS && header->cmsg_len == CMSG_LEN(sizeof(int)))
        std::memcpy(&attached, CMSG_DATA(header), sizeof attached);
    return Datagram{QByteArray(untrusted.data(), size), Descriptor(attached)};
}

} // namespace glovebox
