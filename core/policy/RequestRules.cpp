#include "policy/RequestRules.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

/// "*" stands for any text, slashes included, and "/api/*" covers "/api" too.
bool matchesGlob(const QString &glob, const QString &path)
{
    const QStringList pieces = glob.split('*');
    if (pieces.size() == 1)
        return path == glob;
    const QString text = glob.endsWith("/*") ? path + '/' : path;
    if (!text.startsWith(pieces.first()))
        return false;
    qsizetype position = pieces.first().size();
    for (const QString &piece : pieces.sliced(1, pieces.size() - 2)) {
        position = text.indexOf(piece, position);
        if (position < 0)
            return false;
        position += piece.size();
    }
    return text.sliced(position).endsWith(pieces.last());
}

/// As the most forgiving server reads a path: in any case, without ";parameters" or trailing dots and spaces.
QString forgivingPath(const QString &path)
{
    static const QRegularExpression ignored(R"(;[^/]*|[. ]+(*SKIP)(?=/|\z))");
    return path.toCaseFolded().remove(ignored);
}

enum class PathMatch { No, OnSomeServers, Yes };

PathMatch matchPath(const Rule &rule, const QString &path)
{
    if (rule.paths.isEmpty() ||
        std::ranges::any_of(rule.paths, [&](const QString &glob) { return matchesGlob(glob, path); }))
        return PathMatch::Yes;
    const auto forgivingly = [&](const QString &glob) { return matchesGlob(forgivingPath(glob), forgivingPath(path)); };
    return std::ranges::any_of(rule.paths, forgivingly) ? PathMatch::OnSomeServers : PathMatch::No;
}

/// What cannot be read is taken to match a rule that denies; and one that asks, if it may hide fields.
bool matchesContent(const Rule &rule, const Request &request)
{
    const auto inField = [&](const Field &field) { return rule.match->isFoundIn(field.name + '=' + field.value); };
    if (rule.match->isFoundIn(request.path) || std::ranges::any_of(request.fields, inField))
        return true;
    if (rule.verdict == Verdict::Allow)
        return false;
    return (request.hasAmbiguousPath && rule.match->isFoundIn(request.literalPath)) || request.mayHideFields ||
           (rule.verdict == Verdict::Deny && !request.unreadable.isEmpty());
}

bool selectsRequest(const Rule &rule, const Request &request, const QString &method)
{
    // Servers answer HEAD with their GET handler.
    const bool headAsGet = method == "HEAD" && rule.methods.contains("GET");
    return rule.kind == RuleKind::Request &&
           (rule.hosts.isEmpty() || findMatch(rule.hosts, request.endpoint, BarePorts::All)) &&
           (rule.methods.isEmpty() || rule.methods.contains(method) || headAsGet) &&
           (!rule.changesState || *rule.changesState == request.changesState()) &&
           (!rule.upload || *rule.upload == request.isUpload) && (!rule.match || matchesContent(rule, request));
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

RequestDecision decideAs(const QString &method, const QList<Rule> &rules, const Request &request,
                         const CallCounts &calls)
{
    QStringList counted;
    for (const Rule &rule : rules) {
        if (!selectsRequest(rule, request, method))
            continue;
        if (!rule.paths.isEmpty() && request.hasAmbiguousPath)
            return {{Verdict::Deny, rule.name, "The path can be read in more than one way."}};
        const PathMatch match = matchPath(rule, request.path);
        if (match == PathMatch::No)
            continue;
        if (const auto met = checkConstraints(rule, request, calls); !met)
            return {{Verdict::Deny, rule.name, met.error().message}};
        if (rule.maxCalls)
            counted += rule.name;
        // A doubtful match is bound by the rule's limits, and gains nothing from its permission.
        if (match == PathMatch::Yes || rule.verdict != Verdict::Allow)
            return {rule.decision(), counted};
    }
    return {{Verdict::Allow}, counted};
}

} // namespace

RequestDecision applyRequestRules(const QList<Rule> &rules, const Request &request, const CallCounts &calls)
{
    constexpr qsizetype mostMethods = 4;
    QStringList methods = request.possibleMethods();
    if (methods.size() > mostMethods)
        return {{Verdict::Deny, "request.malformed", "The request names many methods."}};
    RequestDecision strictest = decideAs(methods.takeFirst(), rules, request, calls);
    for (const QString &method : methods) {
        const RequestDecision other = decideAs(method, rules, request, calls);
        if (other.decision.verdict > strictest.decision.verdict)
            strictest.decision = other.decision;
        strictest.counted += other.counted;
    }
    // A WebSocket can carry any write, so a rule that holds POST holds it too.
    if (request.opensWebSocket) {
        const Decision asWrite = decideAs("POST", rules, request, calls).decision;
        if (asWrite.verdict > strictest.decision.verdict)
            strictest.decision = asWrite;
    }
    strictest.counted.removeDuplicates();
    return strictest;
}

} // namespace glovebox
