#include "network/PacketLink.h"

#include "network/Gateway.h"
#include "network/PacketStack.h"
#include "rpc/UnixSocket.h"

#include <QProcess>
#include <QSocketNotifier>

#include <array>
#include <cstring>

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// Each connection takes two descriptors, and the usual soft limit is 1,024.
void raiseDescriptorLimit()
{
    constexpr rlim_t enough = 65536;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, enough));
    setrlimit(RLIMIT_NOFILE, &limit);
}

} // namespace

Result<std::unique_ptr<PacketLink>> PacketLink::listen(const QString &socketPath, std::shared_ptr<Gateway> gateway)
{
    raiseDescriptorLimit();
    GB_LET(auto server, listenOnSocket(socketPath));
    return std::unique_ptr<PacketLink>(new PacketLink(std::move(server), std::move(gateway)));
}

PacketLink::PacketLink(std::unique_ptr<QLocalServer> server, std::shared_ptr<Gateway> gateway)
    : m_server(std::move(server)), m_gateway(std::move(gateway))
{
    connect(m_server.get(), &QLocalServer::newConnection, this, &PacketLink::startStack);
}

PacketLink::~PacketLink()
{
    stopStack();
}

void PacketLink::stopStack()
{
    if (m_reports) {
        m_reports->setEnabled(false);
        close(static_cast<int>(m_reports->socket()));
        m_reports.reset();
    }
    if (m_stack && m_stack->state() != QProcess::NotRunning) {
        // Deleting a QProcess waits for the process.
        m_stack->disconnect(this);
        m_stack->setParent(nullptr);
        connect(m_stack, &QProcess::finished, m_stack, &QObject::deleteLater);
        m_stack->kill();
    }
    m_stack = nullptr;
}

void PacketLink::startStack()
{
    const std::unique_ptr<QLocalSocket> qemu(m_server->nextPendingConnection());
    if (!qemu)
        return;
    // A second QEMU follows one that could not use KVM.
    stopStack();
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        m_gateway->reportFailure(systemFailure("Cannot start the packet stack").value().message);
        return;
    }
    QProcessEnvironment environment;
    environment.insert("LD_LIBRARY_PATH", qEnvironmentVariable("LD_LIBRARY_PATH"));
    m_stack = new QProcess(this);
    m_stack->setProcessEnvironment(environment);
    m_stack->setProcessChannelMode(QProcess::ForwardedChannels);
    m_stack->setChildProcessModifier([frames = static_cast<int>(qemu->socketDescriptor()), reports = ends[1]] {
        dup2(frames, STDIN_FILENO);
        dup2(reports, STDOUT_FILENO);
    });
    // This works even where the engine's account cannot read the program's folder.
    m_stack->start("/proc/self/exe", {packetStackCommand});
    close(ends[1]);
    connect(m_stack, &QProcess::finished, this, [this](int status, QProcess::ExitStatus how) {
        if (status != 0 || how != QProcess::NormalExit)
            m_gateway->reportFailure("The packet stack crashed, or the kernel refused its seccomp filter.");
    });
    connect(m_stack, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            m_gateway->reportFailure("Cannot start the packet stack: " + m_stack->errorString());
    });

    m_reports = std::make_unique<QSocketNotifier>(ends[0], QSocketNotifier::Read);
    connect(m_reports.get(), &QSocketNotifier::activated, this, &PacketLink::readReport);
}

void PacketLink::readReport()
{
    constexpr size_t longestReport = 512;
    std::array<char, longestReport> untrusted{};
    iovec text{untrusted.data(), untrusted.size()};
    // No room for a second descriptor, so the kernel closes any that a subverted stack adds.
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{
        .msg_iov = &text, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = CMSG_LEN(sizeof(int))};
    const ssize_t size = recvmsg(static_cast<int>(m_reports->socket()), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size <= 0) {
        m_reports->setEnabled(size < 0 && errno == EAGAIN);
        return;
    }

    const QString destination = QString::fromUtf8(untrusted.data() + 1, size - 1);
    const cmsghdr *attachment = CMSG_FIRSTHDR(&message);
    if (attachment && attachment->cmsg_type == SCM_RIGHTS && attachment->cmsg_len == CMSG_LEN(sizeof(int))) {
        int descriptor = -1;
        std::memcpy(&descriptor, CMSG_DATA(attachment), sizeof descriptor);
        m_gateway->accept(descriptor, destination);
    } else if (untrusted[0] != static_cast<char>(StackReport::Connection)) {
        m_gateway->noteDropped(untrusted[0] == static_cast<char>(StackReport::DroppedUdp) ? "udp" : "icmp",
                               destination);
    }
}

} // namespace glovebox
