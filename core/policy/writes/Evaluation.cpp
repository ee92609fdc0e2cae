#include "policy/writes/Evaluation.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr auto uploadRule = "upload-request";

Decision writeQuestion(const Request &request)
{
    return {Verdict::Ask, DecidedBy::Writes,
            request.opensWebSocket ? "Glovebox cannot see what is sent over a WebSocket."
                                   : "The request can change something on the site."};
}

bool mayBeDeferredEffect(const Request &request, const RequestEffect &effect, const Circumstances &circumstances)
{
    // A preflight and git's list of references each come just before the request that does the work.
    // So does the GET for a form's token, in a command that sends a body.
    const bool awaitsBody =
        std::ranges::all_of(circumstances.deferred, [](const Decision &one) { return one.pack == "upload"; });
    const bool isPrelude =
        request.method == "OPTIONS" || (request.method == "GET" && (awaitsBody || request.path.endsWith("/info/refs")));
    const bool isPagePart = circumstances.loadsPagePart && !request.changesState();
    if (circumstances.deferred.isEmpty())
        return false;
    // After a no, the page has to be able to go on.
    if (!circumstances.refusedShapes.isEmpty())
        return circumstances.refusedShapes.contains(effect.shape) || (effect.isWrite && circumstances.isDeferredFresh);
    return effect.isWrite || (circumstances.isDeferredFresh && !isPrelude && !isPagePart);
}

/// Keeps the questions that no grant answers, and notes the grants that answer the others.
class OpenQuestions {
public:
    OpenQuestions(const Policy &policy, const Request &request, const RequestEffect &effect,
                  const Circumstances &circumstances)
        : m_policy(policy), m_request(request), m_effect(effect), m_circumstances(circumstances)
    {
    }

    void add(const Decision &question)
    {
        if (!isGranted(question))
            open += question;
        else if (answered.rule.isEmpty())
            answered = question.turned(Verdict::Allow, "A grant covers this request.");
    }

    GrantScope scopeOf(const Decision &question, const QString &shape) const
    {
        const bool isForSite = shape == webSocketShape;
        return {question.rule, isForSite ? siteOf(m_request.endpoint.host) : m_request.endpoint.host, question.pack,
                shape};
    }

    QList<Decision> open;
    Decision answered{Verdict::Allow};
    QList<GrantScope> usedGrants;

private:
    bool isGranted(const Decision &question)
    {
        // "Like this one" holds only for what can be read. Without a shape, a grant is for the whole rule.
        const QString shape = m_effect.hasAction ? m_effect.shape : QString();
        for (const QString &granted : {QString(), shape, m_effect.series}) {
            const GrantScope scope = scopeOf(question, granted);
            if (!question.isGrantable && (granted.isEmpty() || !question.demand.isEmpty()))
                continue;
            if (m_policy.hasGrant(scope, m_request.endpoint.port))
                return true;
            if (question.demand.isEmpty() && m_circumstances.grants.contains(scope)) {
                usedGrants += scope;
                return true;
            }
        }
        return false;
    }

    const Policy &m_policy;
    const Request &m_request;
    const RequestEffect &m_effect;
    const Circumstances &m_circumstances;
};

QString standingShapeOf(const RequestEffect &effect, const Circumstances &circumstances)
{
    if (effect.shape == webSocketShape)
        return effect.shape;
    return effect.isMarkedAsDraft || effect.storesLayout || !circumstances.isSubmitted ? effect.series : QString();
}

} // namespace

RequestReading RequestReading::of(const Policy &policy, const Request &request, const CallCounts &calls,
                                  const QSet<QString> &knownQueries)
{
    return of(policy, request, effectOf(request, policy.settings().harmless, knownQueries), calls);
}

RequestReading RequestReading::of(const Policy &policy, const Request &request, RequestEffect effect,
                                  const CallCounts &calls)
{
    RequestDecision byRules = applyRequestRules(policy.settings().rules, request, effect, calls);
    // Deleting is not to pass on a grant for something that the request does as well.
    if (effect.deletes && (byRules.decision.rule == "payment-request" || byRules.decision.rule == uploadRule))
        byRules.decision.isGrantable = false;
    return {std::move(effect), std::move(byRules)};
}

SiteAccess accessTo(const Policy &policy, const Endpoint &endpoint, std::optional<SiteAccess> chosen)
{
    const NetworkSettings &network = policy.network();
    if (chosen == SiteAccess::ReadOnly || findMatch(network.readOnly, endpoint, BarePorts::All))
        return SiteAccess::ReadOnly;
    if (findMatch(network.trust, endpoint, BarePorts::All) || network.writes == Verdict::Allow)
        return SiteAccess::Trusted;
    if (network.writes == Verdict::Deny)
        return SiteAccess::ReadOnly;
    return chosen.value_or(SiteAccess::Asks);
}

Decision trackingDenial()
{
    return {Verdict::Deny, DecidedBy::Tracking, "A page's beacons and background posts to other sites are not sent."};
}

namespace {

Evaluation evaluateEffect(const Policy &policy, const Request &request, const RequestReading &reading,
                          const Circumstances &circumstances)
{
    const RequestEffect &effect = reading.effect;
    const Decision &byRules = reading.byRules.decision;
    if (byRules.verdict == Verdict::Deny)
        return {byRules};
    const bool followsRisk = mayBeDeferredEffect(request, effect, circumstances);
    const SiteAccess access = accessTo(policy, request.endpoint, circumstances.access);
    // A rule's own word on a request comes before the policy's on all writes, and after that on one site.
    const bool isUnspoken = effect.isWrite && byRules.rule.isEmpty();
    const bool isSiteReadOnly = circumstances.access == SiteAccess::ReadOnly ||
                                findMatch(policy.network().readOnly, request.endpoint, BarePorts::All);
    if (effect.isWrite && access == SiteAccess::ReadOnly &&
        (isSiteReadOnly || isUnspoken || byRules.verdict == Verdict::Ask))
        return {{Verdict::Deny, DecidedBy::ReadOnly, formatted("%1 may only be read.", request.endpoint.host)}};

    OpenQuestions questions(policy, request, effect, circumstances);
    if (byRules.verdict == Verdict::Ask)
        questions.add(byRules);
    else if (isUnspoken && access == SiteAccess::Asks)
        questions.add(writeQuestion(request));
    for (const Decision &deferred : followsRisk ? circumstances.deferred : QList<Decision>())
        questions.add(deferred);
    // A grant for the click answers for its effect too.
    const auto isAboutDeleting = [](const Decision &deferred) { return deferred.pack.contains("delete"); };
    if (questions.open.size() == 1 && questions.open.first().source == DecidedBy::Writes && followsRisk &&
        circumstances.isDeferredFresh &&
        (!effect.deletes || std::ranges::any_of(circumstances.deferred, isAboutDeleting)))
        questions.open.clear();

    Evaluation result{.usedGrants = questions.usedGrants, .answersDeferred = followsRisk};
    if (questions.open.isEmpty()) {
        result.decision = !questions.answered.rule.isEmpty() ? questions.answered : byRules;
        if (isUnspoken && result.decision.rule.isEmpty() && policy.network().writes != Verdict::Allow)
            result.decision = {Verdict::Allow, "network.trust", formatted("%1 is trusted.", request.endpoint.host)};
        return result;
    }

    result.decision = questions.open.first();
    const bool isOnlyAWrite = questions.open.size() == 1 && result.decision.source == DecidedBy::Writes;
    const auto isPlainUpload = [](const Decision &one) { return one.rule == uploadRule && one.demand.isEmpty(); };
    const bool isOnlyUnreadable =
        questions.open.size() == 1 && !request.unreadable.isEmpty() && (isOnlyAWrite || isPlainUpload(result.decision));
    const auto neededCover = effect.deletes ? Circumstances::Cover::AnyWrite : Circumstances::Cover::AnyButDeleting;
    if (circumstances.isTracking && policy.network().denyBackground)
        return {trackingDenial()};
    if ((circumstances.cover >= neededCover && isOnlyAWrite) ||
        (circumstances.cover != Circumstances::Cover::None && isOnlyUnreadable)) {
        result.decision = result.decision.turned(Verdict::Allow, "The click or command that led to it was allowed.");
        result.usesCover = true;
        return result;
    }

    // What is left of an old risky click adds no card of its own.
    const auto isOrdinary = [&](const Decision &question) {
        return question.source == DecidedBy::Writes ||
               (!circumstances.isDeferredFresh && circumstances.deferred.contains(question));
    };
    const auto mayStand = [&](const Decision &question) { return isOrdinary(question) || isPlainUpload(question); };
    const bool isWebSocket = effect.shape == webSocketShape;
    if (std::ranges::all_of(questions.open, mayStand) || (isWebSocket && result.decision.source == DecidedBy::Writes))
        result.standingShape = standingShapeOf(effect, circumstances);
    for (const Decision &question : std::as_const(questions.open))
        result.questions += questions.scopeOf(question, effect.hasAction ? effect.shape : QString());
    const bool wasRefused = !result.standingShape.isEmpty() &&
                            circumstances.refusals.contains(questions.scopeOf(result.decision, result.standingShape));
    if (wasRefused && (isWebSocket || !circumstances.isSubmitted))
        result.decision = {Verdict::Deny, DecidedBy::Background, "A person has refused an earlier one like it."};
    else if (!circumstances.isProvoked && !isWebSocket && result.decision.source == DecidedBy::Writes &&
             std::ranges::all_of(questions.open, isOrdinary))
        result.decision = {Verdict::Deny, DecidedBy::Background,
                           "It could change something, and follows no recent input. A person can allow its kind."};
    return result;
}

/// No yes to a click, no trust and no grant for a shape answers this question: none of them was about the text.
void addCarriedText(Evaluation &result, const Policy &policy, const Endpoint &endpoint,
                    const Circumstances &circumstances)
{
    const Verdict verdict = policy.network().carriedText.value_or(Verdict::Allow);
    if (verdict == Verdict::Allow || result.decision.verdict == Verdict::Deny)
        return;
    // The page gets to read the reason, so that does not say where the text is from.
    const Decision decision{verdict, DecidedBy::CarriedText,
                            "The request carries text from another site, or from a file that was copied in."};
    QList<GrantScope> open;
    for (const QString &source : circumstances.carriedFrom) {
        const GrantScope scope{decision.rule, endpoint.host, {}, "text from " + source};
        const bool asks = verdict == Verdict::Ask;
        if (asks && (policy.hasGrant(scope, endpoint.port) || policy.hasGrant({scope.rule, scope.site}, endpoint.port)))
            continue;
        (asks && circumstances.grants.contains(scope) ? result.usedGrants : open) += scope;
    }
    if (open.isEmpty())
        return;
    const auto wasRefused = [&](const GrantScope &scope) { return circumstances.refusals.contains(scope); };
    if (verdict == Verdict::Deny) {
        result = {decision};
    } else if (circumstances.isTracking && policy.network().denyBackground) {
        result = {trackingDenial()};
    } else if (!circumstances.isSubmitted && std::ranges::any_of(open, wasRefused)) {
        result = {decision.turned(Verdict::Deny, "A person has refused an earlier one like it.")};
    } else {
        if (result.decision.verdict == Verdict::Allow)
            result.decision = decision;
        result.questions += open;
        result.standingShape.clear();
    }
}

} // namespace

Evaluation evaluateRequest(const Policy &policy, const Request &request, const RequestReading &reading,
                           const Circumstances &circumstances)
{
    Evaluation result = evaluateEffect(policy, request, reading, circumstances);
    addCarriedText(result, policy, request.endpoint, circumstances);
    return result;
}

} // namespace glovebox
