// The far end of --host. Each form prints a greeting first, and then gives its standard input and output to one thing.

#include "Output.h"
#include "StreamTunnel.h"
#include "Tools.h"
#include "client/SshLink.h"
#include "record/SessionReader.h"
#include "record/SessionStore.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"

#include <QTcpSocket>
#include <QTemporaryDir>
#include <QUrl>

#include <array>
#include <thread>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

namespace {

void greetClient(const QJsonObject &fields = {})
{
    printBytes(SshLink::greetingLine(fields));
}

/// Blocks until either side closes.
void copyStream(int from, int to)
{
    std::array<char, 64 * KiB> buffer{};
    for (ssize_t count = 0; (count = read(from, buffer.data(), buffer.size())) > 0;) {
        for (ssize_t done = 0, written = 0; done < count; done += written) {
            written = write(to, buffer.data() + done, count - done);
            if (written < 0)
                return;
        }
    }
}

/// Joins a socket to standard input and output, and ends the process with either. It holds nothing back, so the
/// engine sees a slow link as it sees a slow reader.
Task<Result<>> joinToClient(int socket)
{
    fcntl(socket, F_SETFL, 0);
    greetClient();
    for (const auto &ends : {std::pair(STDIN_FILENO, socket), std::pair(socket, STDOUT_FILENO)}) {
        std::thread([ends] {
            copyStream(ends.first, ends.second);
            _exit(ExitDone);
        }).detach();
    }
    co_await sleepFor(noTimeout);
    co_return {};
}

Task<Result<>> relayEngine(Invocation invocation)
{
    GB_CO_LET(auto socket, co_await openOperatorSocket(invocation.home,
                                                       invocation.has("--start") ? IfStopped::Start : IfStopped::Fail));
    const int descriptor = dup(static_cast<int>(socket->socketDescriptor()));
    socket.reset();
    co_return co_await joinToClient(descriptor);
}

Task<Result<>> relayAgents(Invocation invocation)
{
    const QString id = invocation.value("--agents");
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", id));
    GB_CO_LET(const Message endpoint, co_await engine->call("sandbox.endpoint", {{"id", id}}));
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0)
        co_return systemFailure("Cannot make a socket");
    const StreamTunnel tunnel(adoptSocket(ends[0]), [url = QUrl(endpoint.json["url"].toString())](QTcpSocket &socket) {
        socket.connectToHost(url.host(), static_cast<quint16>(url.port()));
    });
    co_return co_await joinToClient(ends[1]);
}

Result<> relaySession(const Invocation &invocation)
{
    GB_LET(const QString session, SessionStore(invocation.home).locate(invocation.value("--session")));
    QTemporaryDir folder;
    if (!folder.isValid())
        return failure("Cannot make a temporary folder: %1.", folder.errorString());
    QFile copy(folder.filePath("session.sqlite"));
    GB_TRY(exportSessionFile(session, copy.fileName()));
    if (!copy.open(QIODevice::ReadOnly))
        return failure("Cannot read %1: %2.", copy.fileName(), copy.errorString());
    const qint64 size = copy.size();
    // A link that drops ends this process on the spot.
    folder.remove();
    greetClient({{"size", size}});
    copyStream(copy.handle(), STDOUT_FILENO);
    return {};
}

Result<> relaySummary(const Invocation &invocation)
{
    GB_LET(SessionReader reader,
           SessionStore(invocation.home).locate(invocation.value("--summary")).and_then(SessionReader::open));
    GB_LET(const QJsonObject summary, reader.summary());
    greetClient({{"summary", summary}});
    return {};
}

Task<Result<int>> relayCommand(Invocation invocation)
{
    if (!invocation.trailing.isEmpty()) {
        greetClient();
        co_return becomeProgram("glovebox", invocation.trailing);
    }
    Result<> relayed;
    if (invocation.has("--session"))
        relayed = relaySession(invocation);
    else if (invocation.has("--summary"))
        relayed = relaySummary(invocation);
    else if (invocation.has("--agents"))
        relayed = co_await relayAgents(invocation);
    else
        relayed = co_await relayEngine(invocation);
    if (relayed)
        co_return ExitDone;
    greetClient({{"error", errorToJson(relayed.error())}});
    co_return ExitFailed;
}

} // namespace

Commands relayCommands()
{
    return {{.name = "relay",
             .help = "What --host runs on the other machine: join standard input and output to the engine",
             .options = {Option::flag("--start", "Start the engine if need be"),
                         Option::value("--agents", "ID", "Join them to the HTTP server of this sandbox instead"),
                         Option::value("--session", "ID", "Send this session's file instead"),
                         Option::value("--summary", "ID", "Send this session's summary instead")},
             .run = relayCommand,
             .takesTrailing = true}};
}

} // namespace glovebox
