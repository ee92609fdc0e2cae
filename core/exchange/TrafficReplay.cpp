#include "exchange/TrafficReplay.h"

#include "policy/writes/Evaluation.h"
#include "policy/writes/RecordedRequest.h"

namespace glovebox {

namespace {

/// What only the gateway saw is known where it decided the recorded verdict.
Circumstances circumstancesOf(const Policy &policy, const Decision &was)
{
    Circumstances circumstances{.isProvoked = was.source != DecidedBy::Background,
                                .isTracking = was.source == DecidedBy::Tracking};
    const auto putOff = [&was](const Rule &rule) { return rule.holdsEffect && rule.name == was.rule; };
    if (const auto rule = std::ranges::find_if(policy.settings().rules, putOff);
        rule != policy.settings().rules.end()) {
        circumstances.deferred = {rule->decision()};
        circumstances.isDeferredFresh = true;
    }
    return circumstances;
}

/// In the gateway's order, with the counts of one policy.
Judged judgeAsGateway(const Policy &policy, const TimelineEntry &entry, const Decision &was, const Endpoint &endpoint,
                      CallCounts &calls)
{
    Decision host = policy.decideConnection(endpoint);
    // Which hosts a page names, and which requests it makes in the background, only the gateway saw.
    if (host.verdict == Verdict::Ask && host.source == DecidedBy::NetworkDefault &&
        was.source == DecidedBy::PageHosts && policy.network().pageHosts)
        host = {Verdict::Allow, DecidedBy::PageHosts, "A page of an allowed site spells out this address."};
    if (host.verdict == Verdict::Deny)
        return {host};
    auto recorded = RecordedRequest::fromEvent(entry.opening.toJson());
    if (!recorded) {
        const bool wouldBeRead =
            entry.fact("protocol") == "tls" ? policy.inspects(endpoint) : policy.hasRulesFor(endpoint);
        return {host, wouldBeRead && hasRule(policy, RuleKind::Request, [](const Rule &) { return true; })
                          ? "The connection was not inspected, so its requests are not known."
                          : ""};
    }
    Request &request = recorded->request;
    request.isUpload =
        request.isUpload || (request.changesState() && entry.result.facts["bytes_sent"].toInteger() > 64 * KiB);
    if (request.isSecure && !policy.inspects(endpoint))
        return {host};

    const RequestReading reading =
        RequestReading::of(policy, request, recorded->effectUnder(policy.settings().harmless), calls);
    const Decision rules = evaluateRequest(policy, request, reading, circumstancesOf(policy, was)).decision;
    Judged judged{rules.rule.isEmpty() || rules.verdict < host.verdict ? host : rules};
    // A person is taken to answer as one did then, and to approve what is newly asked.
    if (judged.decision.verdict == Verdict::Allow ||
        (judged.decision.verdict == Verdict::Ask && (!entry.wasRefused() || entry.rule() != judged.decision.rule))) {
        for (const QString &rule : reading.byRules.counted)
            ++calls[rule];
    }
    const auto readsContent = [](const Rule &rule) {
        return rule.match || rule.upload || !rule.requirements.isEmpty();
    };
    if (!recorded->isWhole && hasRule(policy, RuleKind::Request, readsContent))
        judged.doubt = "The log hides or shortens fields of the request that a rule may read.";
    if (entry.opening.facts["private"].toBool() &&
        hasRule(policy, RuleKind::Request, [](const Rule &) { return true; }))
        judged.doubt = "A person had taken over, so the log lacks the request's path and fields.";
    return judged;
}

} // namespace

Judged TrafficReplay::judge(const Policy &policy, const Policy *ofTheTime, const TimelineEntry &entry, Decision &was)
{
    const auto host = canonicalHost(entry.text("host"));
    if (!host)
        return {was, was.isBeyondPolicy() ? "" : "The log does not hold the host."};
    const Endpoint endpoint{*host, static_cast<quint16>(entry.opening.facts["port"].toInt())};
    if (was.isBeyondPolicy() ||
        (was.source == DecidedBy::LocalAddress && !isLocalHost(*host) && !policy.routeFor(endpoint)))
        return {was};
    Judged judged = judgeAsGateway(policy, entry, was, endpoint, m_calls);
    if (!ofTheTime)
        return judged;
    // The log holds what came of a question, and not that there was one.
    const Decision then = judgeAsGateway(*ofTheTime, entry, was, endpoint, m_callsOfTheTime).decision;
    if (then.verdict == Verdict::Ask &&
        (was.verdict == Verdict::Allow || then.rule == was.rule || then.rule.startsWith("network."))) {
        was = then;
    } else if (then.verdict != was.verdict) {
        judged.doubt = "The verdict of the time rested on more than the log holds.";
        // Where both policies say the same of what the log holds, they are taken to agree on the rest.
        const bool keepsRule =
            was.source == DecidedBy::MalformedRequest ||
            hasRule(policy, RuleKind::Request, [&was](const Rule &rule) { return rule.name == was.rule; });
        if (then.verdict == judged.decision.verdict && then.rule == judged.decision.rule && keepsRule)
            judged.decision = was;
    }
    return judged;
}

} // namespace glovebox
