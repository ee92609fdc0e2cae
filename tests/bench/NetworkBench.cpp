// Downloads through the gateway and through QEMU's own user network in turn, in one guest that has a card for each.

#include "gateway/packets/PacketLink.h"
#include "gateway/packets/PacketStack.h"
#include "gateway/packets/Packets.h"
#include "guest/GuestHelper.h"
#include "image/ImageStore.h"
#include "rpc/UnixSocket.h"
#include "support/GatewayRig.h"
#include "vm/Acceleration.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QProcess>
#include <QScopeGuard>
#include <QTimer>

#include <algorithm>
#include <cstdio>

#include <unistd.h>

using namespace glovebox;
using namespace glovebox::test;

namespace {

constexpr qint64 downloadSize = 16 * MiB;
constexpr int downloadRounds = 7;

/// Gives eth1 the address that QEMU's user network expects, and brings it up.
constexpr auto setUpSecondCard =
    "perl -MSocket -e 'socket S, AF_INET, SOCK_DGRAM, 0;"
    "ioctl S, 0x8916, $r = pack(q(a16 a24), q(eth1), pack_sockaddr_in(0, inet_aton(q(192.168.76.15))));"
    "ioctl S, 0x8914, $r = pack(q(a16 s x22), q(eth1), 1)'";

Task<Result<QByteArray>> outputOf(GuestHelper *helper, QString command)
{
    GB_CO_LET(const Message started,
              co_await helper->call("process.start", {{"argv", QJsonArray{"sh", "-c", command}}, {"root", true}}, {}));
    QByteArray output;
    while (true) {
        GB_CO_LET(const Message next,
                  co_await helper->call("process.read", {{"process", started.json["process"]}}, {}));
        if (next.json.contains("exit"))
            co_return next.json["exit"] == 0 ? Result<QByteArray>(output) : failure("%1 failed: %2", command, output);
        output += next.blob;
    }
}

QStringList qemuArguments(const Image &image, const QString &folder)
{
    const QString options = formatted(
        "-nodefaults -display none -machine q35 -accel %1 -smp 2 -m 1024 -device virtio-vga -device virtio-keyboard "
        "-device virtio-tablet -device virtio-rng -device virtio-serial -serial null "
        "-device virtserialport,chardev=helper,name=org.glovebox.helper "
        "-device virtio-net-pci,netdev=gateway,romfile=,host_mtu=%2 "
        "-netdev user,id=user,net=192.168.76.0/24 -device virtio-net-pci,netdev=user,romfile=",
        Acceleration::detect().kvm ? "kvm" : "tcg", guestMtu);
    return options.split(' ') +
           QStringList{"-kernel",  image.kernel,
                       "-initrd",  image.initrd,
                       "-append",  image.kernelArguments,
                       "-drive",   "if=virtio,format=raw,snapshot=on,file=" + image.disk,
                       "-chardev", "socket,id=helper,server=on,wait=off,path=" + folder + "/helper.sock",
                       "-netdev",  "stream,id=gateway,server=off,addr.type=unix,addr.path=" + folder + "/network.sock"};
}

Task<Result<>> compareDownloads()
{
    if (geteuid() == 0)
        co_return failure("This starts QEMU itself, so run it as an ordinary user.");
    ImageStore images(Home::fromEnvironment());
    GB_CO_LET(const auto image, co_await images.ensure("minimal", [](const BuildProgress &) {}, {}));
    GatewayRig rig("extends = 'standard'\nnetwork.allow = ['*.test']\nnetwork.tunnel = "
                   "['tunnel.test']\nnetwork.map.'*.test' = 'SERVER'");
    rig.server->handler = [pieces = QByteArrayList{httpReply(QByteArray(downloadSize, 'x'))}](const ReceivedRequest &) {
        return pieces;
    };
    GB_CO_LET(const auto link, PacketLink::listen(rig.folder.filePath("network.sock")));
    link->attach(rig.gateway);

    QProcess qemu;
    qemu.setProcessChannelMode(QProcess::ForwardedChannels);
    qemu.start("qemu-system-x86_64", qemuArguments(*image, rig.folder.path()));
    const auto stopQemu = qScopeGuard([&qemu] {
        qemu.kill();
        qemu.waitForFinished();
    });
    co_await sleepFor(3s);
    GB_CO_LET(auto channel, connectToSocket(rig.folder.filePath("helper.sock")));
    GuestHelper helper(std::move(channel));
    GB_CO_TRY(co_await helper.waitUntilReady(5min, {}));
    GB_CO_TRY(co_await outputOf(&helper, setUpSecondCard));

    const QString viaQemu = formatted("--connect-to ::192.168.76.2:%1 ", rig.server.port());
    const QList<std::pair<QString, QString>> ways{
        {"HTTP, QEMU's user network", viaQemu + "http://a.test/"},   {"HTTP, gateway", "http://a.test/"},
        {"HTTPS, QEMU's user network", viaQemu + "https://a.test/"}, {"HTTPS, gateway, inspected", "https://a.test/"},
        {"HTTPS, gateway, tunnelled", "https://tunnel.test/"},
    };
    QMap<QString, QList<double>> speeds;
    for (int round = 0; round < downloadRounds; ++round) {
        for (const auto &[name, arguments] : ways) {
            GB_CO_LET(const QByteArray speed,
                      co_await outputOf(&helper, "curl -fksS -m 60 -o /dev/null -w %{speed_download} " + arguments));
            speeds[name] += speed.toDouble() / 1e6;
            qInfo("%s: %.1f MB/s", qPrintable(name), speeds[name].last());
        }
    }

    double baseline = 0;
    for (const auto &[name, arguments] : ways) {
        QList<double> &runs = speeds[name];
        std::ranges::sort(runs);
        const double median = runs[downloadRounds / 2];
        baseline = name.contains("QEMU") ? median : baseline;
        std::printf("%-28s %6.1f MB/s (%.1f to %.1f)  %.2fx\n", qPrintable(name), median, runs.first(), runs.last(),
                    median / baseline);
    }
    co_return {};
}

} // namespace

int main(int argc, char *argv[])
{
    if (argc == 2 && qstrcmp(argv[1], packetStackCommand) == 0)
        runPacketStack();
    QCoreApplication application(argc, argv);
    QTimer::singleShot(0, &application, [&application] {
        whenDone(compareDownloads(), &application, [](const Result<> &result) {
            if (!result)
                qCritical("%s", qPrintable(result.error().message));
            QCoreApplication::exit(result ? 0 : 1);
        });
    });
    return QCoreApplication::exec();
}
