#pragma once

#include "gateway/packets/NameTable.h"

#include <QByteArrayView>

namespace glovebox {

inline constexpr quint32 gatewayAddress = 0x0a400001; // 10.64.0.1
inline constexpr quint32 guestAddress = 0x0a400002;
/// Large frames cost an emulated guest far less for each byte.
inline constexpr int guestMtu = 16000;

/// What an Ethernet frame from the guest holds.
struct Packet {
    enum class Kind { Ignored, Arp, Tcp, Udp, Ping, Dhcp };

    Kind kind = Kind::Ignored;
    quint32 destination = 0;
    quint16 port = 0;
    /// For UDP and DHCP.
    QByteArrayView payload;

    /// IPv6, fragments, IP options, multicast, broadcasts other than DHCP and whatever is malformed are Ignored.
    static Packet read(QByteArrayView untrustedFrame);
};

// These take a frame that Packet::read() accepted.
QByteArray udpReplyTo(QByteArrayView frame, const QByteArray &payload);
/// ICMP's "unreachable", which makes a program give up at once instead of waiting.
QByteArray refusalOf(QByteArrayView frame);

/// One address for a question of type A, no record for other types, and nothing for a malformed query.
QByteArray answerDnsQuery(QByteArrayView untrustedQuery, NameTable &names);

/// The whole frame that offers or confirms the guest's one address, or refuses another. Nothing for other messages.
QByteArray answerDhcp(QByteArrayView untrustedRequest);

} // namespace glovebox
