#include "TwoNetworks.h"

#include "Rig.h"
#include "gateway/packets/Packets.h"
#include "image/ImageStore.h"
#include "rpc/UnixSocket.h"
#include "sandbox/network/NetworkApprovals.h"
#include "support/Policies.h"
#include "vm/Acceleration.h"

#include <QJsonArray>

#include <unistd.h>

namespace glovebox::bench {

namespace {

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

} // namespace

TwoNetworks::TwoNetworks()
{
    require(geteuid() != 0, "This starts QEMU itself, so run it as an ordinary user.");
    openGateway();
    boot();
}

TwoNetworks::~TwoNetworks()
{
    m_gateway->stop();
    m_qemu.kill();
    m_qemu.waitForFinished();
    auto closed = m_context->log->close();
    while (!closed.await_ready())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

QByteArray TwoNetworks::run(const QString &command)
{
    return await(outputOf(m_helper.get(), command));
}

void TwoNetworks::openGateway()
{
    m_context->options.policy =
        test::policyFrom(formatted("extends = 'standard'\nnetwork.allow = ['*.test']\nnetwork.tunnel = ['%1']\n"
                                   "network.map.'*.test' = '%2'",
                                   tunnelledHost, m_rig.server.address()));
    m_context->log = await(SessionLog::create(m_rig.folder.filePath("session.sqlite")));
    m_context->log->onAppended([this](const Event &event) {
        if (event.kind == EventKind::Network && event.texts.contains("url"))
            ++m_recordedRequests;
    });
    // The rig's own gateway has no log.
    m_gateway = std::make_shared<Gateway>(m_rig.gateway->services(), m_context->options.policy,
                                          std::make_shared<NetworkApprovals>(m_context));
    m_link = PacketLink::listen(m_rig.folder.filePath("network.sock")).value();
    m_link->attach(m_gateway);
}

void TwoNetworks::boot()
{
    ImageStore images(Home::fromEnvironment());
    m_image = await(images.ensure("minimal", [](const BuildProgress &) {}, {}));
    m_qemu.setProcessChannelMode(QProcess::ForwardedChannels);
    m_qemu.start("qemu-system-x86_64", qemuArguments(*m_image, m_rig.folder.path()));
    const auto connectHelper = [this] {
        if (auto channel = connectToSocket(m_rig.folder.filePath("helper.sock")))
            m_helper = std::make_unique<GuestHelper>(std::move(*channel));
        return m_helper != nullptr;
    };
    require(QTest::qWaitFor([&] { return m_helper || connectHelper(); }, 60'000), "QEMU did not start.");
    auto ready = m_helper->waitUntilReady(5min, {});
    while (!ready.await_ready())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    require(ready.await_resume().has_value(), "The guest did not become ready.");
    run(setUpSecondCard);
}

} // namespace glovebox::bench
