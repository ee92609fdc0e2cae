#pragma once

#include <QJsonObject>

#include <optional>

namespace glovebox {

/// The PC that an imported disk expects. Such a disk boots through firmware, and may have no helper.
struct Hardware {
    bool uefi = false;
    bool tpm = false;
    /// For the disk and the network card, in place of SATA and e1000.
    bool virtio = false;

    QJsonObject toJson() const;
    /// Nothing unless it is an object.
    static std::optional<Hardware> fromJson(const QJsonValue &json);
    QString describe() const;
};

} // namespace glovebox
