#include "policy/Host.h"

#include <QRegularExpression>

#include <arpa/inet.h>
#include <idn2.h>
#include <libpsl.h>

#include <algorithm>
#include <array>

namespace glovebox {

namespace {

using Ipv6Bytes = std::array<quint8, 16>;

QString ipv4Text(const void *bytes)
{
    std::array<char, INET_ADDRSTRLEN> text{};
    return inet_ntop(AF_INET, bytes, text.data(), text.size());
}

bool inIpv6Range(const Ipv6Bytes &address, const char *network, int bits)
{
    Ipv6Bytes prefix{};
    inet_pton(AF_INET6, network, prefix.data());
    for (int bit = 0; bit < bits; ++bit) {
        if (((address.at(bit / 8) ^ prefix.at(bit / 8)) & (0x80 >> (bit % 8))) != 0)
            return false;
    }
    return true;
}

bool isGlobalIpv4(const QString &address)
{
    // IANA's special-purpose registry, multicast, and the one cloud metadata service with a public address.
    static constexpr std::array<std::pair<const char *, int>, 15> closed{{
        {"0.0.0.0", 8},
        {"10.0.0.0", 8},
        {"100.64.0.0", 10},
        {"127.0.0.0", 8},
        {"168.63.129.16", 32},
        {"169.254.0.0", 16},
        {"172.16.0.0", 12},
        {"192.0.0.0", 24},
        {"192.0.2.0", 24},
        {"192.88.99.0", 24},
        {"192.168.0.0", 16},
        {"198.18.0.0", 15},
        {"198.51.100.0", 24},
        {"203.0.113.0", 24},
        {"224.0.0.0", 3},
    }};
    const quint32 number = ntohl(inet_addr(qPrintable(address)));
    return std::ranges::none_of(closed, [number](const auto &range) {
        return (number ^ ntohl(inet_addr(range.first))) >> (32 - range.second) == 0;
    });
}

bool isGlobalIpv6(const Ipv6Bytes &address)
{
    if (inIpv6Range(address, "64:ff9b::", 96))
        return isGlobalIpv4(ipv4Text(&address[12]));
    return inIpv6Range(address, "2000::", 3) && !inIpv6Range(address, "2001::", 23) &&
           !inIpv6Range(address, "2001:db8::", 32) && !inIpv6Range(address, "2002::", 16) &&
           !inIpv6Range(address, "3fff::", 20);
}

std::optional<QString> canonicalIpv6(const QString &text)
{
    Ipv6Bytes address{};
    const bool bracketed = text.startsWith('[') && text.endsWith(']');
    if (inet_pton(AF_INET6, (bracketed ? text.mid(1).chopped(1) : text).toUtf8().constData(), address.data()) != 1)
        return std::nullopt;
    if (inIpv6Range(address, "::ffff:0:0", 96))
        return ipv4Text(&address[12]);
    std::array<char, INET6_ADDRSTRLEN> spelled{};
    return inet_ntop(AF_INET6, address.data(), spelled.data(), spelled.size());
}

QString asciiName(const QString &name)
{
    if (std::ranges::all_of(name, [](QChar c) { return c.unicode() < 0x80; }))
        return name.toLower();
    char *encoded = nullptr;
    if (idn2_to_ascii_8z(name.toUtf8().constData(), &encoded, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
        return {};
    const QString ascii = QString::fromLatin1(encoded);
    idn2_free(encoded);
    return ascii.toLower();
}

} // namespace

Result<QString> canonicalHost(const QString &untrusted)
{
    constexpr qsizetype maxNameLength = 253;
    static const QRegularExpression labels(R"(\A[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\z)");
    static const QRegularExpression endsInNumber(R"((\A|\.)([0-9]+|0x[0-9a-f]*)\z)");
    const auto malformed = [&] { return badInput("%1 is not a host name or an address.", inQuotes(untrusted)); };

    if (untrusted.size() > 4 * maxNameLength || untrusted.contains(u'\0'))
        return malformed();
    if (untrusted.contains(':')) {
        const auto address = canonicalIpv6(untrusted);
        return address ? Result<QString>(*address) : malformed();
    }
    QString name = asciiName(untrusted);
    if (name.endsWith('.'))
        name.chop(1);
    if (name.size() > maxNameLength || !labels.match(name).hasMatch())
        return malformed();
    if (!endsInNumber.match(name).hasMatch())
        return name;
    // inet_aton reads the octal, hexadecimal and short forms that resolvers and browsers accept.
    in_addr address{};
    return inet_aton(qPrintable(name), &address) != 0 ? Result<QString>(ipv4Text(&address)) : malformed();
}

bool isAddress(const QString &host)
{
    in_addr address{};
    return host.contains(':') || inet_pton(AF_INET, qPrintable(host), &address) == 1;
}

bool isLocalHost(const QString &host)
{
    if (Ipv6Bytes address{}; inet_pton(AF_INET6, qPrintable(host), address.data()) == 1)
        return !isGlobalIpv6(address);
    return isAddress(host) ? !isGlobalIpv4(host) : host == "localhost" || host.endsWith(".localhost");
}

QString siteOf(const QString &host)
{
    static const psl_ctx_t *const suffixes = psl_latest(nullptr);
    const QByteArray name = host.toLatin1();
    const char *site = isAddress(host) ? nullptr : psl_registrable_domain(suffixes, name.constData());
    return site ? QString::fromLatin1(site) : host;
}

std::pair<QString, QString> splitHostAndPort(const QString &text)
{
    const qsizetype colon = text.lastIndexOf(':');
    const bool hasPort = colon > 0 && (text.count(':') == 1 || text[colon - 1] == ']');
    if (!hasPort)
        return {text, QString()};
    return {text.left(colon), colon + 1 == text.size() ? QString("") : text.mid(colon + 1)};
}

Result<quint16> parsePort(const QString &text)
{
    const quint16 port = text.toUShort();
    if (port == 0 || !std::ranges::all_of(text, [](QChar c) { return c >= '0' && c <= '9'; }))
        return badInput("%1 is not a port from 1 to 65535.", inQuotes(text));
    return port;
}

Result<Endpoint> Endpoint::parse(const QString &untrusted, quint16 defaultPort)
{
    const auto [hostText, portText] = splitHostAndPort(untrusted);
    Endpoint endpoint{{}, defaultPort};
    GB_LET(endpoint.host, canonicalHost(hostText));
    if (!portText.isNull()) {
        GB_LET(endpoint.port, parsePort(portText));
    }
    return endpoint;
}

QString Endpoint::urlHost() const
{
    return host.contains(':') ? '[' + host + ']' : host;
}

QString Endpoint::toString() const
{
    return formatted("%1:%2", urlHost(), port);
}

} // namespace glovebox
