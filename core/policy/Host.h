#pragma once

#include "base/Result.h"

namespace glovebox {

inline constexpr quint16 httpPort = 80;
inline constexpr quint16 httpsPort = 443;

/// The one spelling of a name or an address: lower case, ASCII, no final dot, no brackets.
Result<QString> canonicalHost(const QString &untrusted);

// These take canonical hosts.
bool isAddress(const QString &host);
/// `localhost`, or an address that is not global, IPv4 inside IPv6 included.
bool isLocalHost(const QString &host);
/// The registrable domain by the public suffix list, or the host itself if it has none.
QString siteOf(const QString &host);

struct Endpoint {
    QString host; ///< Canonical.
    quint16 port = 0;

    /// From "host", "host:443" or "[::1]:443".
    static Result<Endpoint> parse(const QString &untrusted, quint16 defaultPort);
    bool isWeb() const { return port == httpPort || port == httpsPort; }
    /// The host as a URL spells it.
    QString urlHost() const;
    QString toString() const;
    bool operator==(const Endpoint &) const = default;
};

/// The host, and what follows its colon, which is null if there is no colon.
std::pair<QString, QString> splitHostAndPort(const QString &text);
Result<quint16> parsePort(const QString &text);

} // namespace glovebox
