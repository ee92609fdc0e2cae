#include "client/SshLink.h"

#include "base/Clock.h"
#include "base/Json.h"
#include "base/Process.h"
#include "base/Version.h"
#include "rpc/Message.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"

#include <QSocketNotifier>

#include <array>
#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

namespace {

constexpr QByteArrayView greetingMark = "glovebox-relay ";
constexpr int exitOfSshItself = 255;

QStringList sshArguments(const SshHost &host, const QStringList &relayArguments)
{
    // What an interactive login is configured to bring along would spoil the stream, or lend the host more than it
    // needs.
    QStringList settings{"ClearAllForwardings=yes", "ControlMaster=no", "PermitLocalCommand=no", "RemoteCommand=none",
                         "ServerAliveInterval=10"};
    if (!host.mayPrompt)
        settings += {"BatchMode=yes", "ConnectTimeout=20"};
    QStringList arguments{"-T", "-a", "-x", "-C"};
    for (const QString &setting : std::as_const(settings))
        arguments += {"-o", setting};
    return arguments << "--" << host.destination << shellLine(QStringList{"glovebox", "relay"} + relayArguments);
}

} // namespace

Task<Result<std::shared_ptr<SshLink>>> SshLink::open(SshHost host, QStringList relayArguments)
{
    GB_CO_TRY(checkDestination(host.destination));
    const auto link = std::make_shared<SshLink>(host);
    GB_CO_TRY(link->start(relayArguments));
    GB_CO_TRY(co_await link->readGreeting());
    co_return link;
}

QByteArray SshLink::greetingLine(QJsonObject fields)
{
    fields["protocol"] = operatorProtocolVersion;
    fields["version"] = productVersion();
    return '\n' + greetingMark.toByteArray() + toJson(fields) + '\n';
}

SshLink::~SshLink()
{
    m_ssh.disconnect();
    m_ssh.kill();
    m_ssh.waitForFinished();
}

Result<> SshLink::start(const QStringList &relayArguments)
{
    const QString ssh = findProgram("ssh");
    if (ssh.isEmpty())
        return failure("Other machines are reached with ssh, which is not installed. Install openssh-client.");
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return systemFailure("Cannot start ssh");
    m_nearEnd = Descriptor(ends[0]);
    m_farEnd = Descriptor(ends[1]);
    m_ssh.setChildProcessModifier([end = ends[1]] {
        dup2(end, STDIN_FILENO);
        dup2(end, STDOUT_FILENO);
        // The terminal's signals reach the whole group, and `run` needs its link to clean up after them.
        for (const int number : {SIGINT, SIGQUIT, SIGHUP})
            signal(number, SIG_IGN);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    });
    QObject::connect(&m_ssh, &QProcess::readyReadStandardError, &m_ssh,
                     [this] { m_complaints = (m_complaints + m_ssh.readAllStandardError()).right(8 * KiB); });
    QObject::connect(&m_ssh, &QProcess::finished, &m_ssh, [this] { noteEnd(); });
    QObject::connect(&m_ssh, &QProcess::errorOccurred, &m_ssh, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            noteEnd();
    });
    m_ssh.start(ssh, sshArguments(m_host, relayArguments));
    return {};
}

void SshLink::noteEnd()
{
    const bool wasTaken = !m_nearEnd.isOpen();
    if (const Result<int> status = exitStatus(); wasTaken && !status && m_host.onNote)
        m_host.onNote(status.error().message);
    m_farEnd = Descriptor();
}

Result<int> SshLink::exitStatus() const
{
    if (m_ssh.error() == QProcess::FailedToStart)
        return failure("Cannot start ssh: %1.", m_ssh.errorString());
    if (m_ssh.exitStatus() == QProcess::NormalExit && m_ssh.exitCode() != exitOfSshItself)
        return m_ssh.exitCode();
    const QString what = m_greeting.isEmpty() ? "Cannot reach %1. %2" : "The link to %1 was lost. %2";
    return failure(formatted(what, m_host.destination, complaints()).trimmed());
}

QString SshLink::complaints() const
{
    return visibleText(QString::fromUtf8(m_complaints).remove('\r').trimmed(), LineBreaks::Keep);
}

Task<Result<QByteArray>> SshLink::receive(qsizetype most, int flags, Milliseconds timeout)
{
    const Notifier readable;
    QSocketNotifier watcher(m_nearEnd.number(), QSocketNotifier::Read);
    QObject::connect(&watcher, &QSocketNotifier::activated, &watcher, [&watcher, readable] {
        watcher.setEnabled(false);
        readable.notify();
    });
    if (!co_await readable.waitUntil([&watcher] { return !watcher.isEnabled(); }, timeout))
        co_return failure(ErrorKind::TimedOut, "%1 did not answer in time. %2", m_host.destination, complaints());
    QByteArray bytes(most, Qt::Uninitialized);
    bytes.truncate(std::max<ssize_t>(recv(m_nearEnd.number(), bytes.data(), most, flags | MSG_DONTWAIT), 0));
    co_return bytes;
}

Task<Result<QByteArray>> SshLink::readSome(Milliseconds timeout)
{
    return receive(256 * KiB, 0, timeout);
}

Task<Result<>> SshLink::readGreeting()
{
    const Milliseconds deadline = uptime() + (m_host.mayPrompt ? 10min : 3min);
    QByteArray line;
    for (qint64 room = MiB; room > 0 && uptime() < deadline;) {
        // What follows the greeting must stay in the socket.
        GB_CO_LET(QByteArray piece, co_await receive(64 * KiB, MSG_PEEK, deadline - uptime()));
        if (piece.isEmpty())
            co_return explainSilence();
        if (piece.contains('\n'))
            piece.truncate(piece.indexOf('\n') + 1);
        std::ignore = recv(m_nearEnd.number(), piece.data(), piece.size(), MSG_DONTWAIT);
        room -= piece.size();
        line += piece;
        if (!line.endsWith('\n'))
            continue;
        if (line.startsWith(greetingMark))
            co_return acceptGreeting(line.sliced(greetingMark.size()));
        line.clear();
    }
    co_return failure("What answers on %1 is not Glovebox.", m_host.destination);
}

Result<> SshLink::acceptGreeting(const QByteArray &untrusted)
{
    m_greeting = parseJsonObject(untrusted).value_or(QJsonObject());
    if (m_greeting.value("protocol") != operatorProtocolVersion) {
        return failure("%1 has Glovebox %2, which does not fit this machine's %3. Install the same version on both.",
                       m_host.destination, inQuotes(m_greeting.value("version").toString()),
                       inQuotes(productVersion()));
    }
    if (m_greeting.contains("error"))
        return within(m_host.destination, errorFromJson(m_greeting.value("error").toObject()));
    return {};
}

Failure SshLink::explainSilence() const
{
    constexpr int exitNoSuchCommand = 127;
    GB_LET(const int status, exitStatus());
    if (status == exitNoSuchCommand) {
        return failure("Glovebox is not installed on %1, or not in the PATH that ssh gives a command there. %2",
                       m_host.destination, complaints());
    }
    if (m_complaints.contains("Unknown command \"relay\"")) {
        return failure("%1 has an older Glovebox than this machine's %2. Install the same version on both.",
                       m_host.destination, inQuotes(productVersion()));
    }
    return failure("Glovebox did not answer on %1: the command ended with status %2. %3", m_host.destination, status,
                   complaints());
}

void SshLink::compareVersion(const QString &untrusted) const
{
    if (untrusted != productVersion() && m_host.onNote) {
        m_host.onNote(formatted("The versions differ: %1 runs Glovebox %2, and this machine %3.", m_host.destination,
                                inQuotes(untrusted), inQuotes(productVersion())));
    }
}

std::unique_ptr<QLocalSocket> SshLink::takeSocket()
{
    fcntl(m_nearEnd.number(), F_SETFL, O_NONBLOCK);
    return adoptSocket(m_nearEnd.release());
}

bool isLoginProblem(const Error &error)
{
    return std::ranges::any_of(
        std::array{"Permission denied (", "Host key verification failed", "Too many authentication failures"},
        [&error](const char *words) { return error.message.contains(words); });
}

} // namespace glovebox
