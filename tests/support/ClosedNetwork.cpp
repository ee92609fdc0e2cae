#include "support/ClosedNetwork.h"

#include "base/Files.h"
#include "base/Units.h"
#include "gateway/packets/Packets.h"

#include <QNetworkDatagram>
#include <QRegularExpression>
#include <QTemporaryFile>
#include <QtEndian>

#include <cerrno>
#include <cstring>

#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

namespace glovebox::test {

namespace {

void need(bool done, const char *step)
{
    if (!done)
        qFatal("Cannot make a closed network: %s: %s", step, std::strerror(errno));
}

void tellKernel(const char *path, const QString &text)
{
    QFile file(path);
    need(file.open(QIODevice::WriteOnly | QIODevice::Unbuffered) && file.write(text.toLatin1()) > 0, path);
}

void coverFile(const char *path, const QByteArray &content)
{
    QTemporaryFile file;
    need(file.open() && file.write(content) == content.size() && file.flush() &&
             file.setPermissions(QFile::ReadOwner | QFile::ReadGroup | QFile::ReadOther) &&
             mount(qPrintable(file.fileName()), path, nullptr, MS_BIND, nullptr) == 0,
         path);
}

} // namespace

void enterClosedNetwork()
{
    const uid_t user = geteuid();
    const gid_t group = getegid();
    need(unshare(CLONE_NEWNET | CLONE_NEWNS | (user == 0 ? 0 : CLONE_NEWUSER)) == 0, "unshare");
    if (user != 0) {
        tellKernel("/proc/self/setgroups", "deny");
        tellKernel("/proc/self/uid_map", formatted("%1 %1 1", user));
        tellKernel("/proc/self/gid_map", formatted("%1 %1 1", group));
    }
    need(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0, "private mounts");
    coverFile("/etc/resolv.conf", "nameserver 127.0.0.1\n");
    QString services = readFile("/etc/nsswitch.conf", MiB).value();
    coverFile("/etc/nsswitch.conf", services.replace(QRegularExpression("(?m)^hosts:.*"), "hosts: files dns").toUtf8());

    const int control = socket(AF_INET, SOCK_DGRAM, 0);
    ifreq loopback{.ifr_ifrn = {"lo"}, .ifr_ifru = {.ifru_flags = IFF_UP}};
    need(ioctl(control, SIOCSIFFLAGS, &loopback) == 0, "loopback");
    close(control);
}

StandInResolver::StandInResolver()
{
    need(m_socket.bind(QHostAddress::LocalHost, 53), "the resolver's port");
    QObject::connect(&m_socket, &QUdpSocket::readyRead, &m_socket, [this] { answer(); });
}

void StandInResolver::answer()
{
    while (m_socket.hasPendingDatagrams()) {
        const QNetworkDatagram query = m_socket.receiveDatagram();
        QByteArray reply = answerDnsQuery(query.data(), m_names);
        if (reply.size() > query.data().size()) {
            m_asked += m_names.hostAt(qFromBigEndian<quint32>(reply.right(4).constData()));
            reply = reply.chopped(4) + QByteArray::fromHex("7f000001");
        }
        m_socket.writeDatagram(query.makeReply(reply));
    }
}

} // namespace glovebox::test
