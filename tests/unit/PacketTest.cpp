#include "gateway/packets/Packets.h"
#include "gateway/packets/SeccompFilter.h"
#include "gateway/pipeline/SecretGuard.h"
#include "support/Check.h"
#include "support/Property.h"

#include <QtEndian>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace glovebox;
using namespace glovebox::test;

namespace {

const QByteArray queryForGoodTest =
    QByteArray::fromHex("abcd 0100 0001 0000 0000 0000 04476f6f64 0474657374 00 0001 0001");
const QByteArray frameWithQuery =
    QByteArray::fromHex(
        "020000000001 020000000002 0800 4500 0037 0000 4000 4011 0000 0a400002 0a400001 c000 0035 0023 0000") +
    queryForGoodTest;

QByteArray dhcpRequest(const char *options, const char *heldAddress = "00000000")
{
    return QByteArray::fromHex(QByteArray("01010600 deadbeef 0000 0000") + heldAddress).leftJustified(28, '\0') +
           QByteArray::fromHex("020000000002").leftJustified(208, '\0') + QByteArray::fromHex("63825363") +
           QByteArray::fromHex(options);
}

} // namespace

class PacketTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aNameGetsAnAddressThatLeadsBackToIt()
    {
        NameTable names;
        const Packet packet = Packet::read(frameWithQuery);
        QCOMPARE(packet.port, 53);
        const QByteArray answer = answerDnsQuery(packet.payload, names);
        const auto address = qFromBigEndian<quint32>(answer.right(4).constData());
        QCOMPARE(names.hostAt(address), "good.test");
        QCOMPARE(names.addressFor("good.test"), address);
        QCOMPARE(names.hostAt(0x0a000001), "10.0.0.1");
        QCOMPARE(Packet::read(udpReplyTo(frameWithQuery, answer)).payload.toByteArray(), answer);
    }

    void otherTypesGetNoRecord()
    {
        NameTable names;
        const QByteArray forIpv6 = queryForGoodTest.chopped(4) + QByteArray::fromHex("001c 0001");
        QCOMPARE(answerDnsQuery(forIpv6, names), QByteArray(forIpv6).replace(2, 2, "\x85\x80"));
    }

    void dhcpGivesOneAddress_data()
    {
        QTest::addColumn<QByteArray>("request");
        QTest::addColumn<QByteArray>("sentTo");
        QTest::addColumn<QByteArray>("given");
        QTest::addColumn<QByteArray>("options");
        const QByteArray all = "ffffffff";
        const QByteArray guest = "0a400002";
        const QByteArray none = "00000000";
        const QByteArray lease = "36040a400001 330400278d00 0104ffc00000 03040a400001 06040a400001 ff";
        const QByteArray refusal = "350106 36040a400001 ff";
        QTest::newRow("discover") << dhcpRequest("00 0c026162 350101 ff") << all << guest << "350102" + lease;
        QTest::newRow("request") << dhcpRequest("350103 32040a400002 ff") << all << guest << "350105" + lease;
        QTest::newRow("renewal") << dhcpRequest("350103 ff", "0a400002") << guest << guest << "350105" + lease;
        QTest::newRow("earlier lease") << dhcpRequest("350103 32040a00020f ff") << all << none << refusal;
        QTest::newRow("earlier renewal") << dhcpRequest("350103 ff", "0a00020f") << all << none << refusal;
        QTest::newRow("address cut short") << dhcpRequest("350103 32040a40") << all << none << refusal;
    }

    void dhcpGivesOneAddress()
    {
        QFETCH(const QByteArray, request);
        QFETCH(const QByteArray, sentTo);
        QFETCH(const QByteArray, given);
        QFETCH(const QByteArray, options);
        const QByteArray frame = answerDhcp(request);
        QCOMPARE(frame.mid(26, 12).toHex(), "0a400001" + sentTo + "00430044");
        const QByteArray reply = frame.mid(42);
        QCOMPARE(reply.left(8).toHex(), "02010600deadbeef");
        QCOMPARE(reply.mid(16, 4).toHex(), given);
        QCOMPARE(reply.mid(28, 6).toHex(), "020000000002");
        QCOMPARE(reply.mid(240), QByteArray::fromHex(options).leftJustified(60, '\0'));
        QVERIFY(answerDhcp(reply).isEmpty());
    }

    void dhcpIgnoresTheRest()
    {
        for (const char *options : {"", "3501", "350107 ff", "ff 350101", "0cff 350101"})
            QVERIFY2(answerDhcp(dhcpRequest(options)).isEmpty(), options);
        QVERIFY(answerDhcp(dhcpRequest("350101 ff").replace(236, 1, "x")).isEmpty());
    }

    void onlyDhcpMayBeBroadcast()
    {
        QByteArray frame = QByteArray(frameWithQuery).replace(30, 4, "\xff\xff\xff\xff");
        QCOMPARE(Packet::read(frame).kind, Packet::Kind::Ignored);
        frame[37] = 67;
        QCOMPARE(Packet::read(frame).kind, Packet::Kind::Dhcp);
    }

    void damagedFramesStayInBounds()
    {
        QVERIFY(holds([](const std::vector<std::pair<quint8, char>> &damage, quint8 cut) {
            QByteArray frame = frameWithQuery;
            for (const auto &[position, byte] : damage)
                frame[position % frame.size()] = byte;
            frame.chop(cut % 4 == 0 ? cut % frame.size() : 0);
            NameTable names;
            const QByteArrayView payload = Packet::read(frame).payload;
            RC_ASSERT(payload.isEmpty() || payload.end() <= frame.constEnd());
            const QByteArray query = frame.mid(frameWithQuery.size() - queryForGoodTest.size());
            RC_ASSERT(answerDnsQuery(query, names).size() <= query.size() + 16);
        }));
    }

    void aConfinedProcessReachesNothing()
    {
        const QTemporaryDir folder;
        sockaddr_un address{.sun_family = AF_UNIX};
        qstrncpy(address.sun_path, qPrintable(folder.filePath("socket")), sizeof address.sun_path);
        const auto *target = reinterpret_cast<const sockaddr *>(&address);
        const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
        if (listener < 0)
            QFAIL("Cannot make a socket.");
        QVERIFY(bind(listener, target, sizeof address) == 0 && listen(listener, 1) == 0);

        const pid_t child = fork();
        if (child == 0) {
            const bool confined = confineToOwnDescriptors() && open(qPrintable(folder.path()), O_RDONLY) < 0 &&
                                  socket(AF_INET, SOCK_STREAM, 0) < 0 && socket(AF_UNIX, SOCK_DGRAM, 0) < 0;
            const int client = socket(AF_UNIX, SOCK_STREAM, 0);
            // Before _exit(), ASan would make a call that the filter refuses.
            syscall(SYS_exit_group, confined && client >= 0 && ::connect(client, target, sizeof address) == 0 ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        QCOMPARE(status, 0);
        QCOMPARE(accept(listener, nullptr, nullptr), -1);
        close(listener);
    }

    void aPercentSignDoesNotHideACanary()
    {
        for (const char *placeholder : {"canary", "zebra"}) {
            const SecretGuard guard({Secret{"c", placeholder}}, {"good.test", httpsPort}, true);
            const GuestRequest request{{"GET", "/", 0, {}, false, {{"X-Note", '%' + QByteArray(placeholder)}}}};
            QCOMPARE(guard.check(request).value_or(Decision()).rule, ruleNameOf(DecidedBy::SecretMisdirected));
        }
    }

    void aSecretIsScrubbedHoweverItIsSplit()
    {
        QVERIFY(holds([] {
            using Pieces = std::vector<std::string>;
            const auto pieces = *rc::gen::container<Pieces>(rc::gen::element<std::string>("a", "b", "ab", "aab", "c"));
            Scrubber scrubber;
            scrubber.add("abaab", "X");
            QByteArray output;
            for (const std::string &piece : pieces)
                output += scrubber.scrub(QByteArray::fromStdString(piece));
            RC_ASSERT(!(output + scrubber.finish()).contains("abaab"));
        }));
    }
};

QTEST_GUILESS_MAIN(PacketTest)
#include "PacketTest.moc"
