#include "gateway/packets/Packets.h"

#include <QtEndian>

#include <netinet/in.h>

namespace glovebox {

namespace {

constexpr qsizetype macSize = 6;
constexpr qsizetype ipStart = 14;
constexpr qsizetype ipHeaderSize = 20;
constexpr qsizetype transportStart = ipStart + ipHeaderSize;
constexpr qsizetype udpHeaderSize = 8;
constexpr quint16 etherTypeIpv4 = 0x0800;
constexpr quint16 etherTypeArp = 0x0806;

template <typename T>
T numberAt(QByteArrayView bytes, qsizetype offset)
{
    return qFromBigEndian<T>(bytes.data() + offset);
}

template <typename T>
QByteArray bigEndian(qint64 value)
{
    QByteArray bytes(sizeof(T), '\0');
    qToBigEndian(static_cast<T>(value), bytes.data());
    return bytes;
}

QByteArray withChecksumAt(qsizetype offset, QByteArray bytes)
{
    quint32 sum = 0;
    for (qsizetype i = 0; i < bytes.size(); ++i)
        sum += static_cast<quint32>(static_cast<quint8>(bytes[i])) << (i % 2 == 0 ? 8 : 0);
    while (sum > 0xffff)
        sum = (sum & 0xffff) + (sum >> 16);
    return bytes.replace(offset, 2, bigEndian<quint16>(~sum));
}

QByteArray ipReplyTo(QByteArrayView frame, quint8 protocol, const QByteArray &payload)
{
    const auto part = [&](qsizetype offset, qsizetype size) { return frame.sliced(offset, size).toByteArray(); };
    const QByteArray header = QByteArray::fromHex("4500") + bigEndian<quint16>(ipHeaderSize + payload.size()) +
                              QByteArray::fromHex("0000 4000 40") + bigEndian<quint8>(protocol) +
                              bigEndian<quint16>(0) + part(ipStart + 16, 4) + part(ipStart + 12, 4);
    return part(macSize, macSize) + part(0, macSize) + bigEndian<quint16>(etherTypeIpv4) + withChecksumAt(10, header) +
           payload;
}

} // namespace

Packet Packet::read(QByteArrayView untrustedFrame)
{
    constexpr quint16 fragmentBits = 0x3fff;
    constexpr quint8 echoRequest = 8;
    const QByteArrayView frame = untrustedFrame;
    if (frame.size() < transportStart + udpHeaderSize)
        return {};
    if (numberAt<quint16>(frame, 12) == etherTypeArp)
        return {Kind::Arp};
    const qsizetype end = ipStart + numberAt<quint16>(frame, ipStart + 2);
    const auto destination = numberAt<quint32>(frame, ipStart + 16);
    if (numberAt<quint16>(frame, 12) != etherTypeIpv4 || frame[ipStart] != 0x45 || end > frame.size() ||
        end < transportStart + udpHeaderSize || (numberAt<quint16>(frame, ipStart + 6) & fragmentBits) != 0 ||
        destination >> 24 == 0 || destination >> 24 >= 224)
        return {};

    const auto port = numberAt<quint16>(frame, transportStart + 2);
    const auto protocol = numberAt<quint8>(frame, ipStart + 9);
    if (protocol == IPPROTO_TCP)
        return {Kind::Tcp, destination, port};
    if (protocol == IPPROTO_UDP)
        return {Kind::Udp, destination, port, frame.first(end).sliced(transportStart + udpHeaderSize)};
    if (protocol == IPPROTO_ICMP && numberAt<quint8>(frame, transportStart) == echoRequest)
        return {Kind::Ping, destination};
    return {};
}

QByteArray udpReplyTo(QByteArrayView frame, const QByteArray &payload)
{
    return ipReplyTo(frame, IPPROTO_UDP,
                     frame.sliced(transportStart + 2, 2).toByteArray() + frame.sliced(transportStart, 2).toByteArray() +
                         bigEndian<quint16>(udpHeaderSize + payload.size()) + bigEndian<quint16>(0) + payload);
}

QByteArray refusalOf(QByteArrayView frame)
{
    const QByteArray portUnreachable = QByteArray::fromHex("0303 0000 00000000");
    const QByteArray quoted = frame.sliced(ipStart, ipHeaderSize + udpHeaderSize).toByteArray();
    return ipReplyTo(frame, IPPROTO_ICMP, withChecksumAt(2, portUnreachable + quoted));
}

QByteArray answerDnsQuery(QByteArrayView untrustedQuery, NameTable &names)
{
    constexpr qsizetype headerSize = 12;
    constexpr qsizetype maxNameLength = 253;
    constexpr quint8 maxLabelLength = 63;
    constexpr quint32 typeAClassIn = 0x00010001;
    const QByteArrayView query = untrustedQuery;
    const bool isOneQuestion =
        query.size() > headerSize && (numberAt<quint8>(query, 2) & 0xf8) == 0 && numberAt<quint16>(query, 4) == 1;
    if (!isOneQuestion)
        return {};

    QByteArray name;
    qsizetype position = headerSize;
    while (const auto length = numberAt<quint8>(query, position++)) {
        if (length > maxLabelLength || position + length >= query.size() || name.size() + length > maxNameLength)
            return {};
        name += query.sliced(position, length).toByteArray().toLower() + '.';
        position += length;
    }
    if (name.isEmpty() || position + 4 > query.size())
        return {};

    const auto reply = [&](const char *flags, int answers) {
        return query.first(2).toByteArray() + QByteArray::fromHex(flags) + bigEndian<quint16>(1) +
               bigEndian<quint16>(answers) + bigEndian<quint32>(0) +
               query.first(position + 4).sliced(headerSize).toByteArray();
    };
    if (numberAt<quint32>(query, position) != typeAClassIn)
        return reply("8580", 0);
    const auto address = names.addressFor(name.chopped(1));
    if (!address)
        return reply("8582", 0); // Server failure.
    // The question's name, type A, class IN, for an hour, four bytes.
    return reply("8580", 1) + QByteArray::fromHex("c00c 0001 0001 00000e10 0004") + bigEndian<quint32>(*address);
}

} // namespace glovebox
