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
constexpr quint32 broadcastAddress = 0xffffffff;
constexpr quint16 dhcpServerPort = 67;
constexpr qsizetype dhcpOptionsStart = 240;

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

/// Empty unless the option is there, whole and of that size.
QByteArrayView dhcpOption(QByteArrayView message, quint8 wanted, quint8 size)
{
    constexpr quint8 padding = 0;
    constexpr quint8 end = 255;
    for (qsizetype at = dhcpOptionsStart; at + 2 + size <= message.size();) {
        const auto code = numberAt<quint8>(message, at);
        const auto length = numberAt<quint8>(message, at + 1);
        if (code == end)
            break;
        if (code == wanted && length == size)
            return message.sliced(at + 2, size);
        at += code == padding ? 1 : 2 + length;
    }
    return {};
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
        end < transportStart + udpHeaderSize || (numberAt<quint16>(frame, ipStart + 6) & fragmentBits) != 0)
        return {};

    const auto port = numberAt<quint16>(frame, transportStart + 2);
    const auto protocol = numberAt<quint8>(frame, ipStart + 9);
    const QByteArrayView payload = frame.first(end).sliced(transportStart + udpHeaderSize);
    if (protocol == IPPROTO_UDP && port == dhcpServerPort &&
        (destination == broadcastAddress || destination == gatewayAddress))
        return {Kind::Dhcp, destination, port, payload};
    if (destination >> 24 == 0 || destination >> 24 >= 224)
        return {};
    if (protocol == IPPROTO_TCP)
        return {Kind::Tcp, destination, port};
    if (protocol == IPPROTO_UDP)
        return {Kind::Udp, destination, port, payload};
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

QByteArray answerDhcp(QByteArrayView untrustedRequest)
{
    enum Type : char { Discover = 1, Offer = 2, Request = 3, Ack = 5, Nak = 6 };
    constexpr quint8 requestedAddressOption = 50;
    constexpr quint8 typeOption = 53;
    constexpr qsizetype smallestReply = 300;
    const auto hex = &QByteArray::fromHex;
    const QByteArrayView request = untrustedRequest;
    const QByteArray cookie = hex("63825363");
    const QByteArrayView type = dhcpOption(request, typeOption, 1);
    // A request from an Ethernet card.
    if (type.isEmpty() || (type[0] != Discover && type[0] != Request) || !request.startsWith(hex("01 01 06")) ||
        !request.first(dhcpOptionsStart).endsWith(cookie))
        return {};

    const QByteArray guest = bigEndian<quint32>(guestAddress);
    const QByteArray gateway = bigEndian<quint32>(gatewayAddress);
    const QByteArray none = bigEndian<quint32>(0);
    const QByteArray card = request.sliced(28, macSize).toByteArray();
    const QByteArray held = request.sliced(12, 4).toByteArray();
    const QByteArray asked = dhcpOption(request, requestedAddressOption, 4).toByteArray();
    const Type answer = type[0] == Discover ? Offer : (asked.isEmpty() ? held : asked) == guest ? Ack : Nak;
    const bool isRenewal = answer == Ack && held == guest;

    // The request's id and flags, then the client's address, its new one, and no other server or relay.
    QByteArray reply = hex("02 01 06 00") + request.sliced(4, 4).toByteArray() + hex("0000") +
                       request.sliced(10, 2).toByteArray() + (isRenewal ? guest : none) +
                       (answer == Nak ? none : guest) + none + none + card;
    reply = reply.leftJustified(dhcpOptionsStart - cookie.size(), '\0') + cookie + hex("3501") + char(answer) +
            hex("3604") + gateway;
    // For 30 days, in a /10, with the gateway as router and resolver.
    if (answer != Nak)
        reply += hex("3304 00278d00 0104 ffc00000 0304") + gateway + hex("0604") + gateway;
    reply = (reply + hex("ff")).leftJustified(smallestReply, '\0');

    // The frame that this would be the plain reply to. libslirp makes the gateway's card of its address.
    const QByteArray mirror = hex("5255") + gateway + (isRenewal ? card : hex("ffffffffffff")) + QByteArray(14, '\0') +
                              (isRenewal ? guest : bigEndian<quint32>(broadcastAddress)) + gateway + hex("0044 0043");
    return udpReplyTo(mirror, reply);
}

} // namespace glovebox
