#pragma once

#include "policy/Policy.h"

#include <QJsonObject>

namespace glovebox {

/// The package mirrors that an image is set up to use, each as HOST:PORT.
struct Mirrors {
    QStringList hosts;
    /// Those of them that may have a private address.
    QStringList mapped;

    QJsonObject toJson() const;
    static Mirrors fromJson(const QJsonValue &untrusted);
};

/// Also allows the mirrors, if the policy has `network.mirrors`. What it denies, asks about or maps stays as it is.
Result<std::shared_ptr<const Policy>> withMirrors(const Policy &policy, const Mirrors &mirrors);

} // namespace glovebox
