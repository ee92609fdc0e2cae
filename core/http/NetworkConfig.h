#pragma once

#include "base/Home.h"
#include "policy/Host.h"

#include <QHostAddress>

#include <optional>

namespace glovebox {

/// A network's address, and the bits of its prefix.
using AddressRange = std::pair<QHostAddress, int>;

/// The private ranges from which VPNs answer. Loopback and link-local addresses can never be opened.
inline const QStringList openableRanges{"198.18.0.0/15", "100.64.0.0/10",  "10.0.0.0/8",
                                        "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"};

/// `address` is canonical. No range opens a cloud's metadata service.
bool isOpenedBy(const QList<AddressRange> &ranges, const QString &address);

/// How this installation reaches the outside: network.toml.
struct NetworkConfig {
    std::optional<Endpoint> proxy;
    /// The value of Proxy-Authorization, if the proxy's URL has a user.
    QByteArray proxyAuthorization;
    /// PEM, trusted besides the system's roots.
    QByteArray trustedRoots;
    /// A name may lead to these private addresses.
    QList<AddressRange> resolvedRanges;
    /// Only maps to this machine are followed. No file sets it: it is for an evaluation's sandbox.
    bool staysOnMachine = false;

    static QString fileIn(const Home &home) { return home.config + "/network.toml"; }
    /// The defaults if there is no such file.
    static Result<NetworkConfig> load(const QString &file);
};

} // namespace glovebox
