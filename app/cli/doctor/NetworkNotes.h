#pragma once

#include <QHostAddress>
#include <QJsonObject>

namespace glovebox {

/// What hints at a proxy or a VPN. Finding it out sends nothing.
struct NetworkSurroundings {
    /// Only whether it is set, since the value may hold a password.
    bool hasProxyVariable = false;
    /// Those of this machine's interfaces.
    QList<QHostAddress> addresses;

    static NetworkSurroundings here();
};

/// Findings about what network.toml seems to lack, given whether it names a proxy, and its `resolved_ranges`.
QList<QJsonObject> networkNotes(const NetworkSurroundings &surroundings, bool namesProxy,
                                const QList<QPair<QHostAddress, int>> &resolvedRanges);

} // namespace glovebox
