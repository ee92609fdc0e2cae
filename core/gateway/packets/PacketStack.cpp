#include "gateway/packets/PacketStack.h"

#include "base/Descriptor.h"
#include "base/Units.h"
#include "gateway/packets/Packets.h"
#include "gateway/packets/SeccompFilter.h"

#include <QFile>
#include <QSet>
#include <QtEndian>

#include <libslirp.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace glovebox {

namespace {

constexpr int frameChannel = STDIN_FILENO;
constexpr int reportChannel = STDOUT_FILENO;
constexpr qsizetype frameLengthSize = 4;
constexpr qsizetype maxFrameLength = 68 * KiB;
constexpr qsizetype maxReportedDrops = 256;
/// Three times what the buffers of the gateway's 512 connections can hold.
constexpr qint64 maxStackMemory = 384 * MiB;
constexpr quint16 dnsPort = 53;

constexpr std::array<std::pair<int, short>, 4> pollFlags{
    {{SLIRP_POLL_IN, POLLIN}, {SLIRP_POLL_OUT, POLLOUT}, {SLIRP_POLL_ERR, POLLERR}, {SLIRP_POLL_HUP, POLLHUP}}};

[[noreturn]] void leaveStack(int status)
{
    _exit(status);
}

void sendReport(const QByteArray &report, int descriptor = -1)
{
    // If this fails the guest sees its connection closed; if the gateway is gone, the next poll ends the process.
    sendDatagram(reportChannel, report, descriptor);
}

NameTable readKnownNames()
{
    NameTable names;
    QFile file;
    if (qEnvironmentVariableIsSet(knownNamesVariable) &&
        file.open(qEnvironmentVariableIntValue(knownNamesVariable), QIODevice::ReadOnly)) {
        while (!file.atEnd())
            names.addressFor(QByteArray::fromPercentEncoding(file.readLine().trimmed()));
    }
    names.takeAdded();
    return names;
}

class PacketStack {
public:
    explicit PacketStack(NameTable names);
    [[noreturn]] void run();

private:
    static PacketStack &of(void *opaque) { return *static_cast<PacketStack *>(opaque); }

    void readFrames();
    void checkMemory();
    void handleFrame(QByteArrayView frame);
    void handOver(int slirpSocket);
    void queueFrame(QByteArrayView frame);
    void flushFrames();
    QByteArray reportOn(StackReport kind) const;

    SlirpCb m_callbacks{};
    Slirp *m_slirp = nullptr;
    NameTable m_names;
    Packet m_current;
    QSet<QByteArray> m_reportedDrops;
    std::vector<pollfd> m_polled;
    std::vector<char> m_incoming = std::vector<char>(4 * maxFrameLength);
    qsizetype m_incomingSize = 0;
    QByteArray m_outgoing;
    int m_memoryFigures = open("/proc/self/statm", O_RDONLY);
    quint8 m_framesSinceCheck = 0;
};

PacketStack::PacketStack(NameTable names) : m_names(std::move(names))
{
    m_callbacks.send_packet = [](const void *frame, size_t size, void *opaque) {
        of(opaque).queueFrame({static_cast<const char *>(frame), static_cast<qsizetype>(size)});
        return static_cast<ssize_t>(size);
    };
    m_callbacks.clock_get_ns = [](void *) -> int64_t {
        return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    };
    m_callbacks.guest_error = [](const char *, void *) {};
    m_callbacks.notify = [](void *) {};
    // Deprecated in libslirp 4.9, whose replacement 4.7 lacks.
    QT_WARNING_PUSH
    QT_WARNING_DISABLE_DEPRECATED
    m_callbacks.register_poll_fd = [](int descriptor, void *opaque) { of(opaque).handOver(descriptor); };
    m_callbacks.unregister_poll_fd = [](int, void *) {};
    QT_WARNING_POP

    // With a netmask of zero, every address is inside the virtual network and can be forwarded.
    const SlirpConfig config{.version = 4,
                             .restricted = 1,
                             .in_enabled = true,
                             .vhost = {htonl(gatewayAddress)},
                             .vnameserver = {htonl(gatewayAddress)},
                             .if_mtu = guestMtu,
                             .if_mru = guestMtu,
                             .disable_host_loopback = true,
                             .disable_dns = true,
                             .disable_dhcp = true};
    m_slirp = slirp_new(&config, &m_callbacks, this);
}

void PacketStack::run()
{
    const auto addPoll = [](int descriptor, int wanted, void *opaque) {
        pollfd &entry = of(opaque).m_polled.emplace_back(pollfd{descriptor});
        for (const auto &[slirpFlag, flag] : pollFlags)
            entry.events = static_cast<short>(entry.events | ((wanted & slirpFlag) != 0 ? flag : 0));
        return static_cast<int>(of(opaque).m_polled.size() - 1);
    };
    const auto eventsOf = [](int index, void *opaque) {
        const pollfd &entry = of(opaque).m_polled.at(index);
        // On a hang-up libslirp only reads, so with bytes left to write it would spin. A write fails, and ends that.
        if (char next = 0;
            (entry.revents & POLLHUP) != 0 && (entry.events & POLLIN) == 0 && recv(entry.fd, &next, 1, MSG_PEEK) <= 0)
            return int(SLIRP_POLL_OUT);
        int events = 0;
        for (const auto &[slirpFlag, flag] : pollFlags)
            events |= (entry.revents & flag) != 0 ? slirpFlag : 0;
        return events;
    };
    while (true) {
        m_polled = {{frameChannel, POLLIN}, {reportChannel, POLLIN}};
        uint32_t timeout = UINT32_MAX;
        QT_IGNORE_DEPRECATIONS(slirp_pollfds_fill(m_slirp, &timeout, addPoll, this);)
        const bool failed = poll(m_polled.data(), m_polled.size(), static_cast<int>(timeout)) < 0;
        if (m_polled[1].revents != 0)
            leaveStack(0);
        slirp_pollfds_poll(m_slirp, failed, eventsOf, this);
        if (m_polled[0].revents != 0)
            readFrames();
        flushFrames();
    }
}

void PacketStack::readFrames()
{
    const ssize_t count = read(frameChannel, m_incoming.data() + m_incomingSize, m_incoming.size() - m_incomingSize);
    if (count <= 0)
        leaveStack(0);
    QByteArrayView rest(m_incoming.data(), m_incomingSize + count);
    while (rest.size() >= frameLengthSize) {
        const qsizetype size = qFromBigEndian<quint32>(rest.data());
        if (size > maxFrameLength)
            leaveStack(1);
        if (rest.size() < frameLengthSize + size)
            break;
        handleFrame(rest.sliced(frameLengthSize, size));
        rest = rest.sliced(frameLengthSize + size);
        if (++m_framesSinceCheck == 0)
            checkMemory();
    }
    std::memmove(m_incoming.data(), rest.data(), rest.size());
    m_incomingSize = rest.size();
}

/// libslirp sets no limit on its half-open connections or its queues.
void PacketStack::checkMemory()
{
    std::array<char, 128> text{};
    std::ignore = pread(m_memoryFigures, text.data(), text.size() - 1, 0);
    if (QByteArray(text.data()).split(' ').value(1).toLongLong() * getpagesize() > maxStackMemory)
        leaveStack(stackFlooded);
}

void PacketStack::handleFrame(QByteArrayView frame)
{
    using Kind = Packet::Kind;
    const auto input = [&] {
        slirp_input(m_slirp, reinterpret_cast<const uint8_t *>(frame.data()), static_cast<int>(frame.size()));
    };
    m_current = Packet::read(frame);
    if (m_current.kind == Kind::Arp) {
        input();
    } else if (m_current.kind == Kind::Tcp) {
        // A forward is needed only while a handshake's packet is read, so the list of forwards never grows.
        in_addr address{htonl(m_current.destination)};
        slirp_add_unix(m_slirp, "engine", &address, m_current.port);
        input();
        slirp_remove_guestfwd(m_slirp, address, m_current.port);
    } else if (m_current.kind == Kind::Udp && m_current.port == dnsPort) {
        if (const QByteArray answer = answerDnsQuery(m_current.payload, m_names); !answer.isEmpty())
            queueFrame(udpReplyTo(frame, answer));
        for (const QByteArray &name : m_names.takeAdded())
            sendReport(static_cast<char>(StackReport::Name) + name);
    } else if (m_current.kind == Kind::Dhcp) {
        if (const QByteArray answer = answerDhcp(m_current.payload); !answer.isEmpty())
            queueFrame(answer);
    } else if (m_current.kind != Kind::Ignored) {
        queueFrame(refusalOf(frame));
        const QByteArray report =
            reportOn(m_current.kind == Kind::Udp ? StackReport::DroppedUdp : StackReport::DroppedPing);
        if (m_reportedDrops.size() < maxReportedDrops && !m_reportedDrops.contains(report))
            sendReport(*m_reportedDrops.insert(report));
    }
}

/// libslirp believes that it has just connected this socket, which confinement turned into nothing. One end of a pair
/// takes its place, and the other goes to the engine.
void PacketStack::handOver(int slirpSocket)
{
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) != 0)
        return;
    dup2(ends[0], slirpSocket);
    sendReport(reportOn(StackReport::Connection), ends[1]);
    close(ends[0]);
    close(ends[1]);
}

QByteArray PacketStack::reportOn(StackReport kind) const
{
    return static_cast<char>(kind) + m_names.hostAt(m_current.destination) + ':' + QByteArray::number(m_current.port);
}

void PacketStack::queueFrame(QByteArrayView frame)
{
    const quint32 length = qToBigEndian(static_cast<quint32>(frame.size()));
    m_outgoing.append(reinterpret_cast<const char *>(&length), frameLengthSize).append(frame);
}

void PacketStack::flushFrames()
{
    for (qsizetype sent = 0; sent < m_outgoing.size();) {
        const ssize_t count = write(frameChannel, m_outgoing.constData() + sent, m_outgoing.size() - sent);
        if (count <= 0)
            leaveStack(0);
        sent += count;
    }
    m_outgoing.resize(0);
}

} // namespace

void runPacketStack()
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, packetStackCommand);
    std::signal(SIGPIPE, SIG_IGN);
    // The guest could make libslirp fill the engine's log.
    close(STDERR_FILENO);
    open("/dev/null", O_WRONLY);
    NameTable names = readKnownNames();
    closefrom(STDERR_FILENO + 1);
    fcntl(frameChannel, F_SETFL, 0);
    PacketStack stack(std::move(names));
    if (!confineToOwnDescriptors())
        leaveStack(1);
    stack.run();
}

} // namespace glovebox
