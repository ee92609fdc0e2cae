#pragma once

#include <QHash>
#include <QString>

#include <optional>

namespace glovebox {

/// The address at which the guest reaches what the policy maps `localhost` to.
inline constexpr auto hostLocalhostAddress = "198.18.0.1";

/// Gives each name that the guest looks up an address that leads nowhere, so no lookup ever leaves the host.
/// Addresses are in host byte order.
class NameTable {
public:
    NameTable();

    /// Empty when the table is full.
    std::optional<quint32> addressFor(const QByteArray &name);
    /// The name that got this address, or else the address as text.
    QByteArray hostAt(quint32 address) const;

private:
    QHash<quint32, QByteArray> m_names;
};

} // namespace glovebox
