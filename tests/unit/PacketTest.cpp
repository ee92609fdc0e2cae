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
