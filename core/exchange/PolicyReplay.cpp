#include "exchange/PolicyReplay.h"

#include "action/Aim.h"
#include "base/Json.h"
#include "policy/CdpOffer.h"
#include "policy/Mirrors.h"
#include "policy/Probes.h"
#include "policy/actions/ActionEvaluation.h"
#include "policy/actions/ActionIntents.h"
#include "policy/writes/Evaluation.h"
#include "policy/writes/RecordedRequest.h"

#include <algorithm>

namespace glovebox {

namespace {

/// As `now` and `doubt` in Rejudged.
struct Judged {
    Decision decision;
    QString doubt;
};

template <typename Predicate>
bool hasRule(const Policy &policy, RuleKind kind, Predicate wanted)
{
    return std::ranges::any_of(policy.settings().rules,
                               [&](const Rule &rule) { return rule.kind == kind && wanted(rule); });
}

/// What only the gateway saw is known where it decided the recorded verdict.
Circumstances circumstancesOf(const Policy &policy, const Event &event, const Decision &was)
{
    Circumstances circumstances{.isProvoked = was.source != DecidedBy::Background,
                                .isTracking = was.source == DecidedBy::Tracking};
    for (const QJsonValue note : parseJson(event.texts.value("origins").toUtf8()).value_or(QJsonValue()).toArray()) {
        if (note["carried"].toBool())
            circumstances.carriedFrom += note["from"].toString();
    }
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
    const bool judgesRequests = hasRule(policy, RuleKind::Request, [](const Rule &) { return true; });
    auto recorded = RecordedRequest::fromEvent(entry.opening.toJson());
    if (!recorded) {
        const bool wouldBeRead =
            entry.fact("protocol") == "tls" ? policy.inspects(endpoint) : policy.hasRulesFor(endpoint);
        return {host, wouldBeRead && judgesRequests ? "The connection was not inspected, so its requests are not known."
                                                    : ""};
    }
    Request &request = recorded->request;
    request.isUpload =
        request.isUpload || (request.changesState() && entry.result.facts["bytes_sent"].toInteger() > 64 * KiB);
    if (request.isSecure && !policy.inspects(endpoint))
        return {host};

    const RequestReading reading =
        RequestReading::of(policy, request, recorded->effectUnder(policy.settings().harmless), calls);
    const Decision rules =
        evaluateRequest(policy, request, reading, circumstancesOf(policy, entry.opening, was)).decision;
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
    if (entry.opening.facts["private"].toBool() && judgesRequests)
        judged.doubt = "A person had taken over, so the log lacks the request's path and fields.";
    return judged;
}

Result<ActionFacts> factsOfProbes(const QJsonArray &untrusted)
{
    ActionFacts facts;
    for (const QJsonValue item : untrusted) {
        const QJsonObject probe = item.toObject();
        GB_LET(const QString kind, probeKind(probe));
        GB_LET(facts.intents.emplace_back(), probedIntent(probe, kind));
        GB_LET(const QString site, probeSite(probe));
        if (!site.isEmpty())
            facts.site = site;
    }
    return facts;
}

Judged judgeRecordedTransfer(const Policy &policy, Transfer transfer, bool hasContent, qint64 bytes,
                             const QStringList &names)
{
    const bool isFile = transfer.kind == Transfer::Kind::File;
    const TransferSettings &settings = isFile ? policy.settings().files : policy.settings().clipboard;
    if ((transfer.direction == Direction::ToGuest ? settings.toGuest : settings.fromGuest) == Verdict::Deny)
        return {policy.decideTransfer(transfer)};
    if (bytes > settings.maxSize) {
        return {{Verdict::Deny, isFile ? "files.max_size" : "clipboard.max_size",
                 formatted("It is larger than %1.", describeSize(settings.maxSize))}};
    }
    // Of several files, those that are denied are left out, and the verdict is on the rest.
    std::optional<Decision> kept;
    Decision denial;
    for (const QString &name : names.isEmpty() ? QStringList{""} : names) {
        transfer.name = name;
        const Decision decision = policy.decideTransfer(transfer);
        if (decision.verdict == Verdict::Deny)
            denial = decision;
        else
            kept = stricterOf(kept.value_or(decision), decision);
    }
    const auto readsContent = [&](const Rule &rule) {
        return (rule.match || !rule.contains.isEmpty()) &&
               rule.direction.value_or(transfer.direction) == transfer.direction;
    };
    const bool isInDoubt = !hasContent && hasRule(policy, isFile ? RuleKind::File : RuleKind::Clipboard, readsContent);
    return {kept.value_or(denial),
            isInDoubt ? "The log does not hold the content of the transfer, which a rule reads." : ""};
}

Transfer transferOf(const QJsonObject &json)
{
    return {json["type"] == "files" ? Transfer::Kind::File : Transfer::Kind::Clipboard,
            json["direction"] == "to_guest" ? Direction::ToGuest : Direction::FromGuest,
            json["text"].toString().toUtf8()};
}

Mirrors mirrorsOf(const SessionTimeline &timeline)
{
    const auto ready = std::ranges::find_if(
        timeline.entries(), [](const TimelineEntry &entry) { return entry.is(EventKind::SandboxReady); });
    return ready == timeline.entries().end() ? Mirrors() : Mirrors::fromJson(ready->opening.facts["mirrors"]);
}

class PolicyReplayer {
public:
    PolicyReplayer(const Policy &policy, const SessionTimeline &timeline)
        : m_mirrors(mirrorsOf(timeline)), m_policy(asInTheSandbox(policy)), m_viewport(timeline.viewport())
    {
        notePolicyOfTheTime(timeline.started());
    }

    std::optional<Rejudged> replay(const TimelineEntry &entry)
    {
        Rejudged rejudged{&entry, recordedDecision(entry)};
        Judged judged;
        if (entry.is(EventKind::Action)) {
            judged = judgeAction(entry);
        } else if (entry.is(EventKind::Transfer)) {
            judged = judgeOperatorTransfer(entry);
        } else if (entry.is(EventKind::Network) && rejudged.was) {
            judged = judgeTraffic(entry, *rejudged.was);
        } else {
            if (entry.is(EventKind::PolicyChanged))
                notePolicyOfTheTime(entry.opening);
            return std::nullopt;
        }
        const Decision was = rejudged.was.value_or(Decision{Verdict::Allow});
        const bool standsAnyway = was.isBeyondPolicy() && judged.decision.verdict < was.verdict;
        rejudged.now = standsAnyway ? was : judged.decision;
        rejudged.doubt = standsAnyway ? QString() : judged.doubt;
        if (entry.opening.facts["password"].toBool())
            rejudged.doubt = "It holds a password, which the rules were not shown.";
        if (entry.wasRedacted())
            rejudged.doubt = "Part of it was redacted.";
        return rejudged;
    }

private:
    Policy asInTheSandbox(const Policy &policy) const
    {
        const auto opened = withMirrors(policy, m_mirrors);
        return opened ? **opened : policy;
    }

    std::optional<Decision> recordedDecision(const TimelineEntry &entry) const
    {
        const QJsonObject &facts = (entry.is(EventKind::Network) ? entry.opening : entry.verdict).facts;
        auto decision = Decision::fromFacts(facts);
        if (!decision)
            return std::nullopt;
        if (decision->verdict == Verdict::Allow &&
            (entry.verdict.facts.contains("grant") || entry.verdict.facts.contains("deferred")))
            decision->verdict = Verdict::Ask;
        // Sessions of the first releases do not say whose rule it was.
        if (!facts.contains("own_rule") && m_policyOfTheTime &&
            std::ranges::count(m_policyOfTheTime->settings().rules, decision->rule, &Rule::name) > 0)
            decision->source = DecidedBy::Rule;
        return decision;
    }

    /// It is only parsed and consulted: nothing that it names is opened.
    void notePolicyOfTheTime(const Event &event)
    {
        const auto source = PolicySource::fromSession(event.texts.value("policy_text"));
        m_policyOfTheTime = event.texts.contains("policy_text") ? Policy::parse(source).value_or(nullptr) : nullptr;
        if (m_policyOfTheTime)
            m_policyOfTheTime = std::make_shared<const Policy>(asInTheSandbox(*m_policyOfTheTime));
    }

    /// Corrects `was` to what the policy of the time said, before any person did.
    Judged judgeTraffic(const TimelineEntry &entry, Decision &was)
    {
        const auto host = canonicalHost(entry.text("host"));
        if (!host)
            return {was, was.isBeyondPolicy() ? "" : "The log does not hold the host."};
        const Endpoint endpoint{*host, static_cast<quint16>(entry.opening.facts["port"].toInt())};
        if (was.isBeyondPolicy() ||
            (was.source == DecidedBy::LocalAddress && !isLocalHost(*host) && !m_policy.routeFor(endpoint)))
            return {was};
        Judged judged = judgeAsGateway(m_policy, entry, was, endpoint, m_calls);
        if (!m_policyOfTheTime)
            return judged;
        // The log holds what came of a question, and not that there was one.
        const Decision then = judgeAsGateway(*m_policyOfTheTime, entry, was, endpoint, m_callsOfTheTime).decision;
        if (then.verdict == Verdict::Ask &&
            (was.verdict == Verdict::Allow || then.rule == was.rule || then.rule.startsWith("network."))) {
            was = then;
        } else if (then.verdict != was.verdict) {
            judged.doubt = "The verdict of the time rested on more than the log holds.";
            // Where both policies say the same of what the log holds, they are taken to agree on the rest.
            const bool keepsRule =
                was.source == DecidedBy::MalformedRequest ||
                hasRule(m_policy, RuleKind::Request, [&was](const Rule &rule) { return rule.name == was.rule; });
            if (then.verdict == judged.decision.verdict && then.rule == judged.decision.rule && keepsRule)
                judged.decision = was;
        }
        return judged;
    }

    Judged judgeOperatorTransfer(const TimelineEntry &entry) const
    {
        QStringList names;
        for (const QString &line : entry.text("files").split('\n', Qt::SkipEmptyParts))
            names += line.section(' ', 2);
        return judgeRecordedTransfer(m_policy, transferOf(entry.opening.facts), false,
                                     entry.opening.facts["bytes"].toInteger(), names);
    }

    Judged judgeAction(const TimelineEntry &entry)
    {
        if (const auto beyond = m_limits.admit(m_policy, std::chrono::milliseconds(entry.opening.moment())))
            return {*beyond};
        if (const auto off = entry.fact("dialect") == cdpTool ? refusalOfCdp(m_policy) : std::nullopt)
            return {*off};
        const QJsonObject first = entry.gestures().at(0).toObject();
        if (const QString tool = first["type"].toString(); tool == "files" || tool == "clipboard") {
            if (!m_policy.offersTool(tool))
                return {evaluateAction(m_policy, {tool}).decision};
            return judgeRecordedTransfer(m_policy, transferOf(first), first.contains("text"), 0,
                                         {first["path"].toString().section('/', -1)});
        }
        if (entry.fact("dialect") == cdpTool)
            return judgeProbes(entry.list("intents"), entry);
        const auto action = entry.action(m_viewport);
        if (action && !m_policy.offersTool(action->tool()))
            return {evaluateAction(m_policy, {action->tool()}).decision};

        TypingState typing = m_typing;
        QJsonArray probes;
        for (const Intent &intent : action ? intentsOf(*action, typing) : std::vector<Intent>())
            probes.append(probeOf(intent));
        if (entry.wasPerformed())
            m_typing = typing;
        else
            m_typing.held.clear();
        const QJsonValue recorded = parseJson(entry.text("intents").toUtf8()).value_or(QJsonValue());
        if (!action && !recorded.isArray())
            return {recordedDecision(entry).value_or(Decision{Verdict::Allow}),
                    "The action cannot be read, so no rule was tried."};
        if (recorded.isArray())
            probes = recorded.toArray();
        const Aim aim = action ? Aim::of(*action, {}) : Aim();
        const bool lacksLabel = !aim.presses.isEmpty() &&
                                std::none_of(probes.cbegin(), probes.cend(),
                                             [](const QJsonValue &probe) { return !probe["click"].isUndefined(); });
        if (lacksLabel || (aim.activatesUnseen && m_policy.judgesClicks()))
            probes.append(probeOf(ClickIntent{}));
        Judged judged = judgeProbes(probes, entry);
        if (lacksLabel && m_policy.judgesClicks())
            judged.doubt = "The log does not hold the label under the click.";
        return judged;
    }

    Judged judgeProbes(const QJsonArray &probes, const TimelineEntry &entry) const
    {
        const auto facts = factsOfProbes(probes);
        if (!facts)
            return {{Verdict::Allow}, "What the rules saw is damaged in the log."};
        Judged judged{evaluateAction(m_policy, *facts).decision};
        // The screen was read only as far as the policy of the time had need.
        const QString label = entry.text("label");
        if (entry.verdictName() != "ask" && entry.text("around").isEmpty() && m_policy.needsAround(label) &&
            (!m_policyOfTheTime || !m_policyOfTheTime->needsAround(label)) && !label.isEmpty())
            judged.doubt = "The log does not hold the text round the click, which a vague label needs.";
        else if (judged.decision.verdict == Verdict::Ask && entry.verdictName() != "ask" &&
                 !m_policy.settings().grants.isEmpty() && !probes.at(0).toObject().contains("site"))
            judged.doubt = "The log does not hold the site on the screen, which a saved grant may cover.";
        return judged;
    }

    Mirrors m_mirrors;
    Policy m_policy;
    Viewport m_viewport;
    std::shared_ptr<const Policy> m_policyOfTheTime;
    CallCounts m_calls;
    CallCounts m_callsOfTheTime;
    ActionLimits m_limits;
    TypingState m_typing;
};

} // namespace

QJsonObject Rejudged::toJson() const
{
    QJsonObject json{{"seq", entry->opening.seq},
                     {"time", entry->opening.time},
                     {"kind", entry->opening.kind.name()},
                     {"summary", entry->summary()},
                     {"was", was ? QJsonValue(verdictName(was->verdict)) : QJsonValue()},
                     {"was_rule", was ? was->rule : QString()},
                     {"verdict", verdictName(now.verdict)},
                     {"rule", now.rule},
                     {"reason", now.reason},
                     {"changed", isChanged()}};
    if (!doubt.isEmpty())
        json["doubt"] = doubt;
    return json;
}

std::vector<Rejudged> replayPolicy(const Policy &policy, const SessionTimeline &timeline)
{
    PolicyReplayer replayer(policy, timeline);
    std::vector<Rejudged> all;
    for (const TimelineEntry &entry : timeline.entries()) {
        if (auto rejudged = replayer.replay(entry))
            all.push_back(std::move(*rejudged));
    }
    return all;
}

} // namespace glovebox
