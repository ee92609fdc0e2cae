#include "policy/HostPattern.h"

#include <QRegularExpression>

namespace glovebox {

Result<HostPattern> HostPattern::parse(const QString &text)
{
    static const QRegularExpression url(R"(\A(?:[a-zA-Z][a-zA-Z0-9+.-]*://)?([^/?#]*)(.*)\z)");
    static const QRegularExpression prefixLength(R"(\A/[0-9]{1,3}\z)");
    static const QRegularExpression invisible(R"(\p{Cf})");
    const QRegularExpressionMatch parts = url.match(QString(text).remove(invisible).trimmed());
    if (parts.captured(1).contains('@'))
        return badInput("A host cannot come with a user name or a password. Write the host alone.");
    if (parts.captured(1).contains(',') || parts.captured(1).contains(' '))
        return badInput("%1 is not one host. Put each host in quotes of its own.", inQuotes(text));
    auto [host, port] = splitHostAndPort(parts.captured(1));

    HostPattern pattern;
    pattern.m_everyPort = port == "*";
    if (!port.isNull() && !pattern.m_everyPort) {
        GB_LET(pattern.m_port, parsePort(port));
    }
    if (host == "*")
        return pattern;
    pattern.m_subdomains = host.startsWith("*.");
    if (pattern.m_subdomains)
        host.remove(0, 2);
    if (host.contains('*') || host.startsWith('.'))
        return badInput("%1 is not a host pattern. A wildcard is written \"*.example.com\".", inQuotes(text));
    GB_LET(pattern.m_host, canonicalHost(host));
    if (isAddress(pattern.m_host) && (pattern.m_subdomains || prefixLength.match(parts.captured(2)).hasMatch()))
        return badInput("%1 is a range of addresses. List each address by itself.", inQuotes(text));
    return pattern;
}

bool HostPattern::matchesHost(const QString &host) const
{
    return isEveryHost() || (m_subdomains ? host.endsWith('.' + m_host) : host == m_host);
}

bool HostPattern::matches(const Endpoint &endpoint, BarePorts barePorts) const
{
    if (m_port != 0)
        return endpoint.port == m_port && matchesHost(endpoint.host);
    return (endpoint.isWeb() || m_everyPort || barePorts == BarePorts::All) && matchesHost(endpoint.host);
}

bool HostPattern::overlaps(const HostPattern &other) const
{
    if (m_port != 0 && other.m_port != 0 && m_port != other.m_port)
        return false;
    const auto example = [](const HostPattern &one) { return one.m_subdomains ? "*." + one.m_host : one.m_host; };
    return matchesHost(example(other)) || other.matchesHost(example(*this));
}

QString HostPattern::toString() const
{
    const QString host = isEveryHost() ? "*" : (m_subdomains ? "*." : "") + Endpoint{m_host}.urlHost();
    return m_everyPort ? host + ":*" : m_port != 0 ? formatted("%1:%2", host, m_port) : host;
}

const HostPattern *findMatch(const HostList &list, const Endpoint &endpoint, BarePorts barePorts)
{
    for (const HostPattern &pattern : list) {
        if (pattern.matches(endpoint, barePorts))
            return &pattern;
    }
    return nullptr;
}

} // namespace glovebox
