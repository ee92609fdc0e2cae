#pragma once

#include <QString>

namespace glovebox {

/// In rising order of strictness.
enum class Verdict { Allow, Ask, Deny };

QString verdictName(Verdict verdict);

struct Decision {
    Verdict verdict = Verdict::Deny;
    /// The rule's name, or the setting that decided, such as "network.default". Empty if nothing matched.
    QString rule;
    /// One sentence for a person or an agent.
    QString reason;

    bool operator==(const Decision &) const = default;
};

} // namespace glovebox
