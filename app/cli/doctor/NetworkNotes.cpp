#include "doctor/NetworkNotes.h"

#include "base/Text.h"
#include "doctor/Finding.h"

#include <QNetworkInterface>

namespace glovebox {

NetworkSurroundings NetworkSurroundings::here()
{
    return {!qEnvironmentVariableIsEmpty("https_proxy") || !qEnvironmentVariableIsEmpty("HTTPS_PROXY"),
            QNetworkInterface::allAddresses()};
}

QList<QJsonObject> networkNotes(const NetworkSurroundings &surroundings, bool namesProxy,
                                const QList<QPair<QHostAddress, int>> &resolvedRanges)
{
    QList<QJsonObject> notes;
    if (surroundings.hasProxyVariable && !namesProxy) {
        notes += finding("proxy", "note", "https_proxy is set, but sandboxes do not follow it.",
                         "If sites need the proxy, add `proxy = \"http://HOST:PORT\"` to network.toml.");
    }
    QStringList closed;
    for (const char *text : {"198.18.0.0/15", "100.64.0.0/10"}) {
        const auto range = QHostAddress::parseSubnet(text);
        const auto liesInIt = [&range](const QHostAddress &address) { return address.isInSubnet(range); };
        const auto holdsIt = [&range](const auto &open) {
            return open.second <= range.second && range.first.isInSubnet(open);
        };
        if (std::ranges::any_of(surroundings.addresses, liesInIt) && std::ranges::none_of(resolvedRanges, holdsIt))
            closed += text;
    }
    if (closed.isEmpty())
        return notes;
    // The line replaces the file's own, so it keeps what that has.
    QStringList wanted;
    for (const auto &[first, length] : resolvedRanges)
        wanted += formatted("%1/%2", first.toString(), length);
    notes += finding("VPN", "note",
                     formatted("This machine has an address in %1, as with a VPN that answers names with stand-in "
                               "addresses. Sandboxes cannot reach those.",
                               closed.join(" and in ")),
                     formatted("If sites are refused as private, put `resolved_ranges = [\"%1\"]` in network.toml.",
                               (wanted + closed).join("\", \"")));
    return notes;
}

} // namespace glovebox
