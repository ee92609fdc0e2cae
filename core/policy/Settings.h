#pragma once

#include "base/Units.h"
#include "policy/Decision.h"
#include "policy/HostPattern.h"
#include "policy/Requirement.h"
#include "policy/RuleMatch.h"
#include "policy/writes/HarmlessShape.h"

#include <QMap>

#include <chrono>
#include <optional>

namespace glovebox {

struct Limits {
    qint64 memory = 2 * GiB;
    int cpus = 2;
    std::optional<std::chrono::milliseconds> lifetime;
    std::optional<int> actionsPerMinute;
    /// For one call of the agent. Longer than any time that a tool lets it ask for.
    std::chrono::milliseconds callTimeout = std::chrono::minutes(65);
    /// The longest time without a call.
    std::optional<std::chrono::milliseconds> idle;
    /// In the sandbox's whole life.
    std::optional<int> actions;
    /// Bytes by which the sandbox's disk may grow.
    std::optional<qint64> disk;
    /// Bytes sent and received, together.
    std::optional<qint64> traffic;
};

/// An entry of [network.map].
struct Route {
    HostPattern from;
    Endpoint to;
    /// The target speaks plain HTTP even when the guest speaks HTTPS.
    bool isPlain = false;

    bool operator==(const Route &) const = default;
};

/// In place of a site, as the source of carried text.
inline constexpr auto copiedInFiles = "copied-in files";

struct NetworkSettings {
    Verdict fallback = Verdict::Deny;
    HostList allow;
    HostList ask;
    HostList deny;
    /// For a write that no rule speaks of.
    Verdict writes = Verdict::Allow;
    /// For a request with text from another site or a copied-in file. Without it, text is not followed.
    std::optional<Verdict> carriedText;
    // These two are allowed as well.
    HostList readOnly;
    HostList trust;
    HostList inspect;
    HostList tunnel;
    QList<Route> routes;
    /// Approving a site also lets its pages load from the hosts that they name.
    bool pageHosts = false;
    /// Background requests to other sites are denied where they would be asked.
    bool denyBackground = false;
    /// The agent is told which hosts were blocked.
    bool tellAgent = true;
    /// The package mirrors that the guest's image is set up to use are allowed too.
    bool opensMirrors = false;
};

enum class Direction { ToGuest, FromGuest };

struct TransferSettings {
    Verdict toGuest = Verdict::Deny;
    Verdict fromGuest = Verdict::Deny;
    qint64 maxSize = 0;
};

/// In the order of ruleKindNames.
enum class RuleKind { Click, Key, Type, Command, Request, Clipboard, File };
inline const QStringList ruleKindNames{"click", "key", "type", "command", "request", "clipboard", "file"};
inline const QStringList ruleMethods{"GET",   "HEAD",   "POST",     "PUT",       "PATCH", "DELETE", "OPTIONS",
                                     "TRACE", "QUERY",  "PROPFIND", "PROPPATCH", "MKCOL", "COPY",   "MOVE",
                                     "LOCK",  "UNLOCK", "REPORT",   "SEARCH",    "PURGE"};
inline const QStringList toolNames{"computer", "bash", "editor", "run_code", "clipboard", "files"};

struct Rule {
    QString name;
    RuleKind kind = RuleKind::Click;
    Verdict verdict = Verdict::Deny;
    QString reason;
    std::optional<RuleMatch> match;
    /// In place of `match`: parts of the built-in rule pack.
    QStringList packs;
    /// The action is performed, and the person is asked about the request that follows it.
    bool holdsEffect = false;

    // For requests.
    HostList hosts;
    QStringList methods;
    QStringList paths;
    QStringList shapes;
    /// As `network.writes` sees it, where `changesState` goes by the method.
    std::optional<bool> write;
    std::optional<bool> changesState;
    std::optional<bool> upload;
    QList<Requirement> requirements;
    std::optional<qint64> maxCalls;

    // For the clipboard and files.
    std::optional<Direction> direction;
    QStringList contains;

    /// Its `approvers`.
    Demand demand;

    Decision decision() const;
};

/// Answers one rule's questions with yes.
struct PolicyGrant {
    QString rule;
    /// Sites or hosts. Without any, the grant holds only where no site is known.
    HostList hosts;
    /// As in GrantScope. Without packs, the grant is for all of the rule's.
    QStringList packs;
    QString shape;

    bool operator==(const PolicyGrant &) const = default;
};

/// A policy with all that it extends joined in.
struct PolicySettings {
    QString name;
    QString description;
    NetworkSettings network;
    TransferSettings clipboard;
    TransferSettings files;
    Limits limits;
    /// For a click whose target has no text that could be read.
    Verdict unreadableClicks = Verdict::Allow;
    /// The log keeps the bodies of requests and replies.
    bool recordsBodies = false;
    std::chrono::milliseconds approvalExpiry = std::chrono::minutes(10);
    /// Whether a rule may hold an action's effect in place of the action.
    bool holdsEffects = true;
    /// `approval.approvers`, which holds for every card.
    Demand demand;
    QMap<QString, bool> tools;
    QList<HarmlessShape> harmless;
    QList<Rule> rules;
    QList<PolicyGrant> grants;
    QStringList warnings;

    // For reading its files.
    PatternBudget patternBudget;
    /// As in PolicySource.
    bool isFromSession = false;
};

} // namespace glovebox
