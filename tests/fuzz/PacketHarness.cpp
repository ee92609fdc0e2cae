#include "fuzz/Harness.h"
#include "gateway/packets/Packets.h"
#include "policy/Host.h"

#include <QtEndian>

namespace glovebox::fuzz {

namespace {

bool hasRightChecksum(const QByteArray &bytes)
{
    quint32 sum = 0;
    for (qsizetype at = 0; at + 1 < bytes.size(); at += 2)
        sum += qFromBigEndian<quint16>(bytes.constData() + at);
    return sum % 0xffff == 0;
}

void checkIpReply(const QByteArray &frame, const QByteArray &reply)
{
    REQUIRE(hasRightChecksum(reply.mid(14, 20)));
    REQUIRE(qFromBigEndian<quint16>(reply.constData() + 16) == reply.size() - 14);
    REQUIRE(reply.mid(26, 8) == frame.mid(30, 4) + frame.mid(26, 4));
}

QByteArray checkedDnsAnswer(QByteArrayView query)
{
    NameTable names;
    QByteArray answer = answerDnsQuery(query, names);
    const QByteArrayList added = names.takeAdded();
    REQUIRE(answer.size() <= query.size() + 16);
    REQUIRE(answer.isEmpty() || answer.startsWith(query.first(2)));
    REQUIRE(answerDnsQuery(query, names) == answer);
    // Answering an answer could go on for ever.
    REQUIRE(answerDnsQuery(answer, names).isEmpty());
    for (const QByteArray &name : added) {
        REQUIRE(name.size() <= 253);
        REQUIRE(names.hostAt(qFromBigEndian<quint32>(answer.right(4).constData())) == name);
        const auto host = explained(canonicalHost(QString::fromLatin1(name)));
        REQUIRE(!host || canonicalHost(*host).value_or("") == *host);
    }
    return answer;
}

void checkDhcpAnswer(QByteArrayView request)
{
    const QByteArray frame = answerDhcp(request);
    if (frame.isEmpty())
        return;
    REQUIRE(frame.size() == 342 && hasRightChecksum(frame.mid(14, 20)));
    const auto given = qFromBigEndian<quint32>(frame.constData() + 58);
    REQUIRE(given == 0 || given == guestAddress);
    REQUIRE(answerDhcp(frame.mid(42)).isEmpty());
}

void checkFrame(const QByteArray &input)
{
    // A QByteArray has spare bytes at its end, where ASan would not notice a read.
    const std::vector<char> exact(input.begin(), input.end());
    const QByteArrayView frame(exact.data(), input.size());
    checkedDnsAnswer(frame);
    checkDhcpAnswer(frame);
    const Packet packet = Packet::read(frame);
    if (packet.kind == Packet::Kind::Ignored || packet.kind == Packet::Kind::Arp)
        return;
    if (packet.kind == Packet::Kind::Dhcp) {
        checkDhcpAnswer(packet.payload);
        return;
    }
    REQUIRE(packet.destination >= 0x01000000 && packet.destination < 0xe0000000);
    const QByteArray refusal = refusalOf(frame);
    checkIpReply(input, refusal);
    REQUIRE(hasRightChecksum(refusal.mid(34)));
    if (packet.kind != Packet::Kind::Udp)
        return;
    REQUIRE(packet.payload.begin() >= frame.begin() && packet.payload.end() <= frame.end());
    const QByteArray answer = checkedDnsAnswer(packet.payload);
    const QByteArray reply = udpReplyTo(frame, answer);
    checkIpReply(input, reply);
    REQUIRE(reply.mid(42) == answer);
}

QByteArray frameOf(const char *protocol, const QByteArray &payload)
{
    const QByteArray length = QByteArray::number(20 + payload.size(), 16).rightJustified(4, '0');
    return QByteArray::fromHex("020000000001 020000000002 0800 4500" + length + "0000 4000 40" + protocol +
                               "0000 0a400002 0a400001") +
           payload;
}

} // namespace

Harness packetHarness()
{
    const auto hex = &QByteArray::fromHex;
    const QByteArray header = hex("abcd 0100 0001 0000 0000 0000");
    const QByteArray query = header + "\4Good\4test" + hex("00 0001 0001");
    const QByteArray longLabel = '\77' + QByteArray(63, 'a');
    const QByteArray lease = hex("01010600").leftJustified(236, '\0') + hex("63825363 350103 32040a400002 ff");
    return {"packets",
            checkFrame,
            {query, header + longLabel.repeated(3) + "\4test" + hex("00 001c 0001"),
             header +
                 "\4"
                 "0x7f\1"
                 "1" +
                 hex("00 0001 0001"),
             frameOf("11", hex("c000 0035 0023 0000") + query), frameOf("11", hex("0044 0043 0102 0000") + lease),
             frameOf("06", hex("c000 01bb 00000001 00000000 5002 ffff 0000 0000")),
             frameOf("01", hex("0800 0000 0001 0001")),
             hex("ffffffffffff 020000000002 0806 0001 0800 0604 0001 020000000002 0a400002 000000000000 0a400001")},
            {longLabel, hex("c00c"), hex("86dd"), hex("00 0001 0001"), "\4xn--", "\11localhost"}};
}

} // namespace glovebox::fuzz
