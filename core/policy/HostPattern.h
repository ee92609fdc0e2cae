#pragma once

#include "policy/Host.h"

#include <QList>

namespace glovebox {

/// What a pattern without a port covers.
enum class BarePorts { Web, All };

/// An entry of a host list: "example.com", "*.example.com", "*", each with ":22" or ":*" if wanted, or a pasted URL.
class HostPattern {
public:
    static Result<HostPattern> parse(const QString &text);

    bool matches(const Endpoint &endpoint, BarePorts barePorts) const;
    bool overlaps(const HostPattern &other) const;
    bool isEveryHost() const { return m_host.isEmpty(); }
    bool isWildcard() const { return m_subdomains || isEveryHost(); }
    const QString &host() const { return m_host; }
    /// 0 unless the pattern names one port.
    quint16 port() const { return m_port; }
    QString toString() const;
    bool operator==(const HostPattern &) const = default;

private:
    bool matchesHost(const QString &host) const;

    QString m_host;
    bool m_subdomains = false;
    bool m_everyPort = false;
    quint16 m_port = 0;
};

using HostList = QList<HostPattern>;

/// The first entry that matches, or null.
const HostPattern *findMatch(const HostList &list, const Endpoint &endpoint, BarePorts barePorts);

} // namespace glovebox
