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
    static constexpr qsizetype maxNames = 1 << 15;

    NameTable();

    /// Empty when the table is full.
    std::optional<quint32> addressFor(const QByteArray &name);
    /// The name that got this address, or else the address as text.
    QByteArray hostAt(quint32 address) const;

    /// The names that got an address since the last call. In that order, they get the same ones in a new table.
    QByteArrayList takeAdded() { return std::exchange(m_added, {}); }

private:
    QByteArrayList m_added;
    QHash<quint32, QByteArray> m_names;
};

} // namespace glovebox
