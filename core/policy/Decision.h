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
    /// False if another rule may ask as well, which a grant for this one would answer unseen.
    bool isGrantable = true;
    /// The parts of the rule pack that matched, joined with commas. A grant is for these alone.
    QString pack;
    /// The rule asks when the action's effect leaves the sandbox, where that can be seen.
    bool holdsEffect = false;

    bool operator==(const Decision &) const = default;
};

/// What a grant answers: one rule's question, at one site.
struct GrantScope {
    QString rule;
    /// Empty where the rule asked about something that has no known site, such as a command.
    QString site;
    QString pack;
    /// For requests of this shape alone, if it is set.
    QString shape;

    bool operator==(const GrantScope &) const = default;
};

/// What becomes of writes to a site.
enum class SiteAccess { ReadOnly, Asks, Trusted };

/// "read_only", "ask" or "trust".
QString accessName(SiteAccess access);

/// Of two that are equally strict, the first that names a rule.
Decision stricterOf(const Decision &first, const Decision &second);

} // namespace glovebox
