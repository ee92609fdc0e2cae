#pragma once

#include "policy/Demand.h"

#include <QJsonObject>

#include <optional>

namespace glovebox {

/// In rising order of strictness.
enum class Verdict { Allow, Ask, Deny };

QString verdictName(Verdict verdict);

/// What gave a verdict. A user's rule can have any name, so the name does not tell.
enum class DecidedBy {
    /// A [[rule]] of the policy.
    Rule,
    /// A key of the policy that is not listed below, or nothing.
    Setting,
    NetworkDefault,
    PageHosts,
    Writes,
    ReadOnly,
    Background,
    Tracking,
    CarriedText,
    LocalAddress,
    MalformedRequest,
    // No policy changes these.
    MalformedHost,
    HostMismatch,
    Protocol,
    Inspection,
    Unresolved,
    ConnectionLimit,
    TrafficLimit,
    Halt,
    SafetyCheck,
    Reviewer,
    ReviewerFailure,
    SecretMisdirected,
    SecretNotGiven,
    SecretExpired,
    SecretUnencrypted,
    SecretValue,
};

/// As the log and the agent are told it, such as "network.default". Empty for Rule and Setting.
QString ruleNameOf(DecidedBy source);

struct Decision {
    Decision() = default;
    Decision(Verdict given, QString setting = {}, QString why = {});
    Decision(Verdict given, DecidedBy by, QString why);

    Verdict verdict = Verdict::Deny;
    DecidedBy source = DecidedBy::Setting;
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
    /// The `approvers` of every rule that asks. No grant of a person's, and no earlier yes, answers for them.
    Demand demand;

    /// Another verdict in the name of the same rule.
    Decision turned(Verdict to, QString why) const;
    bool isBeyondPolicy() const { return verdict != Verdict::Allow && source >= DecidedBy::MalformedHost; }
    bool isAlarm() const { return source == DecidedBy::SecretMisdirected; }
    bool operator==(const Decision &) const = default;

    /// Adds "verdict" and "rule" to an event's facts and, where they apply, "own_rule" and "alarm".
    QJsonObject addedTo(QJsonObject facts) const;
    /// Empty if the facts have no verdict.
    static std::optional<Decision> fromFacts(const QJsonObject &facts);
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

/// Of two that are equally strict, the first that names a rule. If both ask, it has the demands of both.
Decision stricterOf(const Decision &first, const Decision &second);

} // namespace glovebox
