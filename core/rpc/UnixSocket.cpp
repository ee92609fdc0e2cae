#include "rpc/UnixSocket.h"

#include "base/Descriptor.h"

#include <QFile>
#include <QFileInfo>

#include <cerrno>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace glovebox {

namespace {

/// A new socket, connected or bound to `path` by `attach`; or none, with errno set.
Descriptor openSocketAt(const QString &path, int (*attach)(int, const sockaddr *, socklen_t))
{
    const QFileInfo file(path);
    const Descriptor folder(open(QFile::encodeName(file.absolutePath()).constData(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder.isOpen())
        return Descriptor();
    sockaddr_un address{.sun_family = AF_UNIX};
    const QByteArray shortPath = QFile::encodeName(formatted("/proc/self/fd/%1/%2", folder.number(), file.fileName()));
    qstrncpy(address.sun_path, shortPath.constData(), sizeof address.sun_path);

    Descriptor opened(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const bool attached = opened.isOpen() && fchmod(opened.number(), S_IRUSR | S_IWUSR) == 0 &&
                          attach(opened.number(), reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0;
    return attached ? std::move(opened) : Descriptor();
}

} // namespace

Result<std::unique_ptr<QLocalSocket>> connectToSocket(const QString &path)
{
    if (Descriptor opened = openSocketAt(path, &::connect); opened.isOpen())
        return adoptSocket(opened.release());
    if (errno == ENOENT || errno == ECONNREFUSED)
        return failure(ErrorKind::NotFound, "Nothing listens on %1.", path);
    return systemFailure("Cannot connect to " + path);
}

Result<std::unique_ptr<QLocalServer>> listenOnSocket(const QString &path)
{
    QFile::remove(path);
    auto server = std::make_unique<QLocalServer>();
    Descriptor bound = openSocketAt(path, &::bind);
    if (!bound.isOpen() || listen(bound.number(), SOMAXCONN) != 0 || !server->listen(bound.number()))
        return systemFailure("Cannot listen on " + path);
    bound.release();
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
