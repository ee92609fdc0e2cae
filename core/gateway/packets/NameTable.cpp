#include "gateway/packets/NameTable.h"

#include <QtEndian>

#include <arpa/inet.h>

namespace glovebox {

namespace {

// 198.18.0.0/15 is set aside for tests, and is never routed.
constexpr quint32 firstStandIn = 0xc6120000;
constexpr quint32 standInCount = 1U << 17;

} // namespace

NameTable::NameTable() : m_names{{ntohl(inet_addr(hostLocalhostAddress)), "localhost"}} {}

std::optional<quint32> NameTable::addressFor(const QByteArray &name)
{
    // Starting from a hash, a name keeps its address from one run to the next.
    for (auto slot = static_cast<quint32>(qHash(name, 0));; ++slot) {
        const quint32 address = firstStandIn + slot % standInCount;
        if (const auto known = m_names.constFind(address); known != m_names.constEnd()) {
            if (*known == name)
                return address;
        } else if (m_names.size() >= maxNames) {
            return std::nullopt;
        } else {
            m_names.insert(address, name);
            m_added += name;
            return address;
        }
    }
}

QByteArray NameTable::hostAt(quint32 address) const
{
    const in_addr literal{htonl(address)};
    return m_names.value(address, inet_ntoa(literal));
}

} // namespace glovebox
