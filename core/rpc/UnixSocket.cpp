#include "rpc/UnixSocket.h"

#include <QFile>
#include <QFileInfo>
#include <QScopeGuard>

#include <cerrno>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// A new socket, connected or bound to `path` by `attach`; or -1, with errno set.
int openSocketAt(const QString &path, int (*attach)(int, const sockaddr *, socklen_t))
{
    const QFileInfo file(path);
    const int folder = open(QFile::encodeName(file.absolutePath()).constData(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    sockaddr_un address{.sun_family = AF_UNIX};
    const QByteArray shortPath = QFile::encodeName(formatted("/proc/self/fd/%1/%2", folder, file.fileName()));
    qstrncpy(address.sun_path, shortPath.constData(), sizeof address.sun_path);

    const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool attached = descriptor >= 0 && fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 &&
                          attach(descriptor, reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0;
    const int cause = errno;
    close(folder);
    if (!attached && descriptor >= 0)
        close(descriptor);
    errno = cause;
    return attached ? descriptor : -1;
}

} // namespace

Result<std::unique_ptr<QLocalSocket>> connectToSocket(const QString &path)
{
    const int descriptor = openSocketAt(path, &::connect);
    if (descriptor >= 0)
        return adoptSocket(descriptor);
    if (errno == ENOENT || errno == ECONNREFUSED)
        return failure(ErrorKind::NotFound, "Nothing listens on %1.", path);
    return systemFailure("Cannot connect to " + path);
}

Result<std::unique_ptr<QLocalServer>> listenOnSocket(const QString &path)
{
    QFile::remove(path);
    const int descriptor = openSocketAt(path, &::bind);
    if (descriptor < 0)
        return systemFailure("Cannot listen on " + path);
    auto server = std::make_unique<QLocalServer>();
    if (listen(descriptor, SOMAXCONN) != 0 || !server->listen(descriptor)) {
        const auto closeDescriptor = qScopeGuard([descriptor] { close(descriptor); });
        return systemFailure("Cannot listen on " + path);
    }
    return server;
}

std::unique_ptr<QLocalSocket> adoptSocket(int descriptor)
{
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    auto socket = std::make_unique<QLocalSocket>();
    socket->setSocketDescriptor(descriptor);
    return socket;
}

Result<Peer> peerOf(const QLocalSocket &socket)
{
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(static_cast<int>(socket.socketDescriptor()), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return systemFailure("Cannot tell who is at the other end of the socket");
    return Peer{peer.uid, peer.pid};
}

} // namespace glovebox
