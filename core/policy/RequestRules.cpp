#include "policy/RequestRules.h"

#include "policy/PathGlob.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

/// As the most forgiving server reads a path: in any case, without ";parameters" or trailing dots and spaces.
QString forgivingPath(const QString &path)
{
    static const QRegularExpression ignored(R"(;[^/]*|[. ]+(*SKIP)(?=/|\z))");
    return path.toCaseFolded().remove(ignored);
}

enum class Match { No, OnSomeServers, Yes };

Match matchPath(const Rule &rule, const QString &path)
{
    const bool holds = rule.verdict != Verdict::Allow;
    if (rule.paths.isEmpty() ||
        std::ranges::any_of(rule.paths, [&](const QString &glob) { return matchesPathGlob(glob, path, holds); }))
        return Match::Yes;
    const auto forgivingly = [&](const QString &glob) {
        return matchesPathGlob(forgivingPath(glob), forgivingPath(path), holds);
    };
    return std::ranges::any_of(rule.paths, forgivingly) ? Match::OnSomeServers : Match::No;
}

/// What cannot be read may match a rule that denies; and one that asks, if it may hide fields.
Match matchContent(const Rule &rule, const Request &request)
{
    const auto inField = [&](const Field &field) { return rule.match->isFoundIn(field.name + '=' + field.value); };
    if (!rule.match || rule.match->isFoundIn(request.path) || std::ranges::any_of(request.fields, inField))
        return Match::Yes;
    if (rule.verdict == Verdict::Allow)
        return Match::No;
    const bool mayMatch = (request.hasAmbiguousPath && rule.match->isFoundIn(request.literalPath)) ||
                          request.mayHideFields || (rule.verdict == Verdict::Deny && !request.unreadable.isEmpty());
    return mayMatch ? Match::OnSomeServers : Match::No;
}

bool watchesHost(const Rule &rule, const Request &request)
{
    return rule.kind == RuleKind::Request &&
           (rule.hosts.isEmpty() || findMatch(rule.hosts, request.endpoint, BarePorts::All));
}

bool selectsRequest(const Rule &rule, const Request &request, const RequestEffect &effect, const QString &method)
{
    // Servers answer HEAD with their GET handler.
    const bool headAsGet = method == "HEAD" && rule.methods.contains("GET");
    return watchesHost(rule, request) && (rule.methods.isEmpty() || rule.methods.contains(method) || headAsGet) &&
           (!rule.changesState || *rule.changesState == request.changesState()) &&
           (!rule.write || *rule.write == effect.isWrite) &&
           (rule.shapes.isEmpty() || rule.shapes.contains(effect.shape)) &&
           (!rule.upload || *rule.upload == request.isUpload);
}

Result<> checkConstraints(const Rule &rule, const Request &request, const CallCounts &calls)
{
    if (!rule.requirements.isEmpty() && !request.unreadable.isEmpty())
        return failure(request.unreadable);
    for (const Requirement &requirement : rule.requirements)
        GB_TRY(requirement.check(request.fields));
    if (rule.maxCalls && calls.value(rule.name) >= *rule.maxCalls)
        return failure("The rule's %1 calls are used up.", *rule.maxCalls);
    return {};
}

/// Takes in the decision on another way to read the same request.
void tighten(Decision &decision, const Decision &other)
{
    if (other.verdict > decision.verdict) {
        decision = other;
    } else if (other.verdict == Verdict::Ask && decision.verdict == Verdict::Ask) {
        decision.isGrantable = decision.isGrantable && other.isGrantable && other.rule == decision.rule;
        decision.demand = decision.demand.joinedWith(other.demand);
    }
}

RequestDecision decideAs(const QString &method, const QList<Rule> &rules, const Request &request,
                         const RequestEffect &effect, const CallCounts &calls)
{
    RequestDecision result{{Verdict::Allow}};
    Decision doubtful{Verdict::Allow};
    for (const Rule &rule : rules) {
        const Match content = selectsRequest(rule, request, effect, method) ? matchContent(rule, request) : Match::No;
        if (content == Match::No)
            continue;
        if (!rule.paths.isEmpty() && request.hasAmbiguousPath)
            return {{Verdict::Deny, rule.name, "The path can be read in more than one way."}};
        const Match match = std::min(content, matchPath(rule, request.path));
        if (match == Match::No)
            continue;
        if (const auto met = checkConstraints(rule, request, calls); !met)
            return {{Verdict::Deny, rule.name, met.error().message}};
        if (rule.maxCalls)
            result.counted += rule.name;
        if (match == Match::Yes || rule.verdict == Verdict::Deny) {
            result.decision = rule.decision();
            break;
        }
        // A doubtful match is bound by the rule's limits, gains nothing from its permission or a grant, and hides no
        // later rule.
        Decision guess = rule.decision();
        if (content == Match::OnSomeServers)
            guess.reason = "The request cannot be read with certainty, so it may hold what this rule asks about.";
        tighten(doubtful, guess);
        doubtful.isGrantable = false;
    }
    tighten(result.decision, doubtful);
    return result;
}

} // namespace

RequestDecision applyRequestRules(const QList<Rule> &rules, const Request &request, const RequestEffect &effect,
                                  const CallCounts &calls)
{
    constexpr qsizetype maxMethods = 4;
    const QStringList methods = request.possibleMethods();
    if (methods.size() > maxMethods)
        return {{Verdict::Deny, DecidedBy::MalformedRequest, "The request names many methods."}};
    // It may name any method, so no rule can be ruled out.
    const auto mayHold = [&](const Rule &rule) { return rule.verdict != Verdict::Allow && watchesHost(rule, request); };
    if (request.hasUnreadableQuery && std::ranges::any_of(rules, mayHold))
        return {{Verdict::Deny, DecidedBy::MalformedRequest, "The query has too many fields to read."}};
    RequestDecision strictest = decideAs(methods.first(), rules, request, effect, calls);
    for (const QString &method : methods.sliced(1)) {
        const RequestDecision other = decideAs(method, rules, request, effect, calls);
        tighten(strictest.decision, other.decision);
        strictest.counted += other.counted;
        // A rule that allows one reading has said nothing of the other.
        if (strictest.decision.verdict == Verdict::Allow && other.decision.rule.isEmpty())
            strictest.decision = other.decision;
    }
    // A WebSocket can carry any write, so a rule that holds POST holds it too.
    if (request.opensWebSocket)
        tighten(strictest.decision, decideAs("POST", rules, request, effect, calls).decision);
    strictest.counted.removeDuplicates();
    return strictest;
}

} // namespace glovebox
