#include "gateway/packets/PacketLink.h"

#include "base/Descriptor.h"
#include "gateway/Gateway.h"
#include "gateway/packets/NameTable.h"
#include "gateway/packets/PacketStack.h"
#include "rpc/UnixSocket.h"

#include <QFile>
#include <QProcess>
#include <QSocketNotifier>

#include <array>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

namespace {

bool writeNames(QFile &file, const QByteArrayList &names)
{
    if (!file.open(memfd_create("names", MFD_CLOEXEC), QIODevice::ReadWrite, QFile::AutoCloseHandle))
        return false;
    for (const QByteArray &name : names)
        file.write(name.toPercentEncoding() + '\n');
    return file.flush() && file.seek(0);
}

} // namespace

Result<std::unique_ptr<PacketLink>> PacketLink::listen(const QString &socketPath, QByteArrayList knownNames)
{
    GB_LET(auto server, listenOnSocket(socketPath));
    return std::unique_ptr<PacketLink>(new PacketLink(std::move(server), std::move(knownNames)));
}

PacketLink::PacketLink(std::unique_ptr<QLocalServer> server, QByteArrayList knownNames)
    : m_server(std::move(server)), m_names(std::move(knownNames))
{
    connect(m_server.get(), &QLocalServer::newConnection, this, &PacketLink::startStack);
}

PacketLink::~PacketLink()
{
    stopStack();
}

void PacketLink::attach(std::shared_ptr<Gateway> gateway)
{
    m_gateway = std::move(gateway);
    if (m_reports)
        m_reports->setEnabled(true);
    if (!m_failure.isEmpty())
        m_gateway->reportFailure(m_failure);
}

void PacketLink::fail(const QString &message)
{
    m_failure = message;
    if (m_gateway)
        m_gateway->reportFailure(message);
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
    stopStack();
    QFile names;
    std::array<int, 2> ends{};
    if (!writeNames(names, m_names) || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        fail(systemFailure("Cannot start the packet stack").value().message);
        return;
    }
    QProcessEnvironment environment;
    environment.insert("LD_LIBRARY_PATH", qEnvironmentVariable("LD_LIBRARY_PATH"));
    environment.insert(knownNamesVariable, QString::number(names.handle()));
    m_stack = new QProcess(this);
    m_stack->setProcessEnvironment(environment);
    m_stack->setProcessChannelMode(QProcess::ForwardedChannels);
    m_stack->setChildProcessModifier([frames = static_cast<int>(qemu->socketDescriptor()), reports = ends[1], &names] {
        fcntl(names.handle(), F_SETFD, 0);
        dup2(frames, STDIN_FILENO);
        dup2(reports, STDOUT_FILENO);
    });
    // This works even where the engine's account cannot read the program's folder.
    m_stack->start("/proc/self/exe", {packetStackCommand});
    close(ends[1]);
    connect(m_stack, &QProcess::finished, this, [this](int status, QProcess::ExitStatus how) {
        if (status == stackFlooded && how == QProcess::NormalExit)
            fail("The guest flooded its packet stack, which has reached its limit of memory.");
        else if (status != 0 || how != QProcess::NormalExit)
            fail("The packet stack crashed, or the kernel refused its seccomp filter.");
    });
    connect(m_stack, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            fail("Cannot start the packet stack: " + m_stack->errorString());
    });

    m_reports = std::make_unique<QSocketNotifier>(ends[0], QSocketNotifier::Read);
    m_reports->setEnabled(m_gateway != nullptr);
    connect(m_reports.get(), &QSocketNotifier::activated, this, &PacketLink::readReport);
}

void PacketLink::readReport()
{
    auto report = receiveDatagram(static_cast<int>(m_reports->socket()), MSG_DONTWAIT);
    if (!report || report->bytes.isEmpty()) {
        m_reports->setEnabled(!report && errno == EAGAIN);
        return;
    }
    const auto kind = static_cast<StackReport>(report->bytes.front());
    const QByteArray untrusted = report->bytes.mid(1);
    if (report->attached.isOpen())
        m_gateway->accept(report->attached.release(), untrusted);
    else if (kind == StackReport::Name && m_names.size() < NameTable::maxNames)
        m_names += untrusted;
    else if (kind != StackReport::Name && kind != StackReport::Connection)
        m_gateway->noteDropped(kind == StackReport::DroppedUdp ? "udp" : "icmp", untrusted);
}

} // namespace glovebox
