#pragma once

#include "base/Home.h"
#include "policy/Host.h"

#include <optional>

namespace glovebox {

/// How this installation reaches the outside: network.toml.
struct NetworkConfig {
    std::optional<Endpoint> proxy;
    /// The value of Proxy-Authorization, if the proxy's URL has a user.
    QByteArray proxyAuthorization;
    /// PEM, trusted besides the system's roots.
    QByteArray trustedRoots;

    static QString fileIn(const Home &home) { return home.config + "/network.toml"; }
    /// The defaults if there is no such file.
    static Result<NetworkConfig> load(const QString &file);
};

} // namespace glovebox
