#include "gateway/pipeline/RequestPipeline.h"

#include "gateway/Gateway.h"
#include "gateway/proxy/BodyCopy.h"
#include "policy/Headline.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr int maxHeldRequests = 32;
constexpr qsizetype maxRemembered = 10'000;
/// Below this, the way to another thread and back takes longer than the work.
constexpr qsizetype smallRequest = 4 * KiB;

/// What a person may see of the fields.
ShownRequest shownOnCard(const Request &request)
{
    return ShownRequest::of(request, 200, 4000);
}

/// The rule on paying also asks about any amount, and about a body that it could not read.
QString ruleForHeadline(const Policy &policy, const Request &request, const Decision &byRules)
{
    const auto matchesPath = [&](const Rule &rule) {
        return rule.name == byRules.rule && rule.match && rule.match->isFoundIn(request.path);
    };
    const bool isGuess = byRules.rule == "payment-request" ? std::ranges::none_of(policy.settings().rules, matchesPath)
                                                           : request.mayHideFields;
    return isGuess ? QString() : byRules.rule;
}

bool isWriteOnlyByToken(Request request)
{
    request.fields.removeIf([](const Field &field) { return field.isFolded; });
    return !effectOf(request).isWrite;
}

void noteBlindSpots(const GuestRequest &request, const RequestEffect &effect, BlindSpots &blindSpots)
{
    const Request &facts = request.facts;
    if (facts.opensWebSocket || (effect.isWrite && !facts.unreadable.isEmpty())) {
        blindSpots.add(facts.endpoint.host);
        blindSpots.add(request.context.pageHost);
    }
    if (request.head.value("Sec-Fetch-Dest").endsWith("frame"))
        blindSpots.addFrame(request.context.pageHost, facts.endpoint.host);
}

} // namespace

/// A request on its way along the pipeline.
struct RequestPipeline::Passage {
    std::shared_ptr<GuestRequest> request;
    Carrier *carrier = nullptr;
    Provenance provenance;
    bool carriesUnsentText = false;

    /// What `reading` was made with.
    std::shared_ptr<const Policy> policy;
    CallCounts calls;
    RequestReading reading;
    QString headline;
    /// Empty until it has been traced under a policy that follows text.
    std::optional<Trace> trace;
    std::shared_ptr<CardTurns::Ticket> turn;

    Evaluation evaluation;
    /// The yes that a person gave, and to which rules.
    ApprovalResult answer;
    Decision approved;
    QStringList approvedRules;
    bool wasAsked = false;
    bool hasLetWriteGoFirst = false;
};

Task<Result<Permit>> RequestPipeline::admit(GuestRequest request, Carrier *carrier, Milliseconds begun)
{
    const Provenance provenance = m_gateway->delegate().provenance(request.facts.endpoint);
    Passage passage{std::make_shared<GuestRequest>(std::move(request)), carrier, provenance};
    const Request &facts = passage.request->facts;
    Permit permit{.request = passage.request};
    const auto checkSecrets = [&] {
        permit.secrets = {m_gateway->services().secrets(), facts.endpoint, facts.isSecure || carrier->isMapped()};
        return permit.secrets.check(*passage.request);
    };

    co_await read(&passage);
    const std::optional<Decision> refusal = checkSecrets();
    Decision decision = refusal ? *refusal : co_await decide(&passage);
    // A secret can expire or be removed while a person is asked.
    if (decision.verdict == Verdict::Allow)
        decision = checkSecrets().value_or(decision);
    if (decision.verdict == Verdict::Allow) {
        carrier->keepWhile(validityOf(passage, Verdict::Allow));
        if (judgeHost(passage).source == DecidedBy::PageHosts)
            permit.link = m_gateway->gate().links().find(*passage.request);
        if (passage.wasAsked)
            carrier->cutIfAbandoned();
        co_await carrier->locate(&decision);
    }

    permit.attempt = attemptOf(passage, decision);
    if (m_gateway->gate().policy().recordsBodies())
        permit.attempt.body = BodyCopy::of(*passage.request, begun, m_gateway->services().secrets());
    if (permit.allows()) {
        permit.mustNotRepeat = (passage.wasAsked || !passage.evaluation.usedGrants.isEmpty()) &&
                               !facts.opensWebSocket && passage.reading.effect.series.isEmpty();
        noteBlindSpots(*passage.request, passage.reading.effect, m_gateway->blindSpots());
        permit.outgoing = *passage.request;
        if (permit.link)
            permit.outgoing.head = headFor(*permit.link, *passage.request);
        permit.attempt.secrets = permit.secrets.reveal(permit.outgoing);
        if (passage.trace && !permit.link) {
            auto noted = m_gateway->services().origins->noteSent(passage.request);
            // Large ones must not pile up.
            if (passage.request->body.size() > smallRequest)
                co_await noted;
            else
                detach(std::move(noted));
        }
    }
    GB_CO_LET(permit.attempt.number, co_await m_gateway->record(permit.attempt));
    co_return permit;
}

Task<Decision> RequestPipeline::decide(Passage *passage)
{
    HostGate &gate = m_gateway->gate();
    NetworkCounters &counters = *m_gateway->services().counters;
    const Request &facts = passage->request->facts;
    const CancelToken cancel = passage->carrier->cancelToken();
    // The policy, the counts and the grants can change during any wait, so the last word is always a fresh look.
    while (true) {
        if (passage->policy != gate.sharedPolicy() || passage->calls != counters.calls(gate.policy())) {
            co_await read(passage);
            continue;
        }
        const Decision host = judgeHost(*passage);
        if (host.verdict == Verdict::Deny)
            co_return host;
        if (!passage->trace && gate.policy().network().carriedText && host.source != DecidedBy::PageHosts) {
            co_await trace(passage);
            continue;
        }
        RequestEffect &effect = passage->reading.effect;
        // It goes without the guest's cookies, so the site could as well have sent it itself.
        if (host.source == DecidedBy::PageHosts)
            effect.isWrite = false;
        if (effect.isWrite && facts.method == "GET" &&
            facts.endpoint.host.toLatin1() + passage->request->head.target == m_landing && isWriteOnlyByToken(facts))
            effect.isWrite = false;
        passage->evaluation = evaluateRequest(gate.policy(), facts, passage->reading, circumstancesOf(*passage));
        Decision &decision = passage->evaluation.decision;
        // Nobody is asked about a host for the sake of a request that a rule denies anyway.
        if (decision.verdict == Verdict::Deny &&
            (host.verdict == Verdict::Allow || decision.source != DecidedBy::Background))
            co_return decision;

        const auto isApproved = [passage](const GrantScope &one) { return passage->approvedRules.contains(one.rule); };
        if (host.verdict == Verdict::Allow &&
            (decision.verdict == Verdict::Allow || std::ranges::all_of(passage->evaluation.questions, isApproved))) {
            if (!counters.countCall(passage->reading.byRules.counted, passage->calls))
                continue;
            for (const QString &hash :
                 passage->reading.effect.queryHashes.mid(0, maxRemembered - m_knownQueries.size()))
                m_knownQueries += hash;
            if (passage->wasAsked)
                decision = passage->approved.turned(Verdict::Allow, "A person approved this request.");
            // The write that the step was for may be yet to come.
            Evaluation admitted = passage->evaluation;
            if (admitted.answersDeferred)
                m_settledStep = passage->provenance.deferredStep;
            admitted.answersDeferred = admitted.answersDeferred && passage->reading.effect.isWrite;
            m_gateway->delegate().noteAdmitted(facts, passage->provenance, admitted);
            co_return decision.rule.isEmpty() ? host : decision;
        }

        if (host.verdict == Verdict::Allow && passage->evaluation.answersDeferred && !passage->reading.effect.isWrite &&
            !passage->hasLetWriteGoFirst) {
            co_await letWriteGoFirst(passage);
            continue;
        }

        const Decision held = host.verdict == Verdict::Ask ? host : decision;
        passage->carrier->keepWhile(validityOf(*passage, Verdict::Ask));
        const CancelToken answered;
        detach(passage->carrier->watchGuest(answered));
        passage->carrier->setHeld(true);
        std::optional<ApprovalResult> answer;
        if (host.verdict == Verdict::Ask) {
            answer = co_await gate.askAboutHost(passage->request.get(), host, cancel);
        } else if (held.source == DecidedBy::CarriedText && !effect.isWrite && !passage->turn) {
            answer = co_await awaitTurn(passage);
        } else {
            answer = passage->answer = co_await ask(passage);
            if (!std::exchange(passage->wasAsked, true))
                passage->approved = held;
            for (const GrantScope &question : std::as_const(passage->evaluation.questions))
                passage->approvedRules += question.rule;
        }
        answered.cancel();
        passage->carrier->setHeld(false);
        if (cancel.isCancelled())
            co_return abandonedWhileHeld(held);
        if (answer && !answer->isApproved)
            co_return held.turned(Verdict::Deny, answer->reason);
    }
}

Task<> RequestPipeline::trace(Passage *passage)
{
    OriginTracker &origins = *m_gateway->services().origins;
    const Provenance &provenance = passage->provenance;
    const bool mayGetCard = passage->reading.effect.isWrite || !provenance.deferred.isEmpty() ||
                            passage->reading.byRules.decision.verdict == Verdict::Ask;
    passage->trace.emplace();
    if (!provenance.isPrivate &&
        (mayGetCard || origins.hasTextForeignTo(siteOf(passage->request->facts.endpoint.host))))
        passage->trace = co_await origins.trace(passage->request, !provenance.isDuringCommand, provenance.task);
}

/// Empty unless the request that went first was refused.
Task<std::optional<ApprovalResult>> RequestPipeline::awaitTurn(Passage *passage)
{
    const GuestRequest &request = *passage->request;
    passage->turn = co_await m_turns.wait(siteOf(request.facts.endpoint.host), request.context.isPagesRead ? 1s : 0s,
                                          passage->carrier->cancelToken());
    passage->carrier->cutIfAbandoned();
    if (passage->turn->refusal)
        co_return ApprovalResult{false, *passage->turn->refusal};
    if (!passage->carrier->cancelToken().isCancelled())
        passage->trace.reset();
    co_return std::nullopt;
}

/// A click's write often comes amid page loads, in any order, and one card is to stand for them all.
Task<> RequestPipeline::letWriteGoFirst(Passage *passage)
{
    constexpr Milliseconds headStart = 3s;
    const CancelToken cancel = passage->carrier->cancelToken();
    const auto isSettled = [this, passage] { return m_settledStep == passage->provenance.deferredStep; };
    co_await m_cardsChanged.waitUntil(isSettled, headStart, cancel);
    co_await m_cardsChanged.waitUntil([&] { return isSettled() || !m_asksAboutARead; }, noTimeout, cancel);
    passage->hasLetWriteGoFirst = true;
}

Task<> RequestPipeline::read(Passage *passage)
{
    const bool isFirst = !passage->policy;
    passage->policy = m_gateway->gate().sharedPolicy();
    passage->calls = m_gateway->services().counters->calls(*passage->policy);
    const auto work = [passage, isFirst, knownQueries = m_knownQueries] {
        Request &facts = passage->request->facts;
        if (isFirst) {
            passage->request->readBody();
            markFields(facts.fields, passage->provenance.typed);
            for (const QString &piece : std::as_const(passage->provenance.unsent)) {
                const auto carries = [&piece](const Field &field) {
                    return field.isTyped && carriesText(field, piece);
                };
                passage->carriesUnsentText = passage->carriesUnsentText || std::ranges::any_of(facts.fields, carries);
            }
        }
        passage->reading = RequestReading::of(*passage->policy, facts, passage->calls, knownQueries);
        passage->headline = headlineOf(facts, passage->reading.effect, shownOnCard(facts).fields,
                                       ruleForHeadline(*passage->policy, facts, passage->reading.byRules.decision));
    };
    const GuestRequest &request = *passage->request;
    if (request.body.size() + request.head.target.size() <= smallRequest && !request.head.has("Content-Encoding"))
        work();
    else
        co_await m_gateway->parser().run(work);
}

Decision RequestPipeline::judgeHost(const Passage &passage) const
{
    return m_gateway->gate().judgeHost(*passage.request);
}

Circumstances RequestPipeline::circumstancesOf(const Passage &passage) const
{
    const HostGate &gate = m_gateway->gate();
    const GuestRequest &request = *passage.request;
    const Endpoint &endpoint = request.facts.endpoint;
    const HostGrant *grant = gate.grantFor(endpoint);
    Circumstances circumstances = m_gateway->delegate().circumstancesOf(endpoint, passage.provenance);
    // A request that has a card stays before the person, however long they take.
    circumstances.isProvoked = circumstances.isProvoked || passage.carriesUnsentText || passage.wasAsked;
    if (grant)
        circumstances.access = grant->access;
    const NetworkCounters &counters = *m_gateway->services().counters;
    if (counters.hasUnanswered() && counters.isUnanswered(request.fingerprint(counters.salt())))
        circumstances.grants.clear();
    if (!passage.reading.effect.isWrite && !passage.wasAsked && passage.provenance.deferredStep == m_settledStep)
        circumstances.isDeferredFresh = false;
    circumstances.refusals = m_refusals;
    circumstances.carriedFrom = passage.trace.value_or(Trace()).carriedFrom;
    circumstances.loadsPagePart = request.context.loadsPagePart || judgeHost(passage).source == DecidedBy::PageHosts;
    const bool isUnchosenHost = judgeHost(passage).source == DecidedBy::NetworkDefault || (grant && grant->isForPages);
    circumstances.isTracking =
        request.context.writes && (request.context.isBeacon || (request.context.isFromOtherSite && isUnchosenHost));
    return circumstances;
}

Task<ApprovalResult> RequestPipeline::ask(const Passage *passage)
{
    if (m_heldRequests >= maxHeldRequests)
        co_return ApprovalResult{false, "Too many requests already wait for a person."};
    const Request &facts = passage->request->facts;
    const Evaluation &evaluation = passage->evaluation;
    const NetworkCounters &counters = *m_gateway->services().counters;
    const QByteArray fingerprint = passage->request->fingerprint(counters.salt());
    GrantScope standing = evaluation.questions.first();
    standing.shape = evaluation.standingShape;
    const bool isStanding = !standing.shape.isEmpty();
    const Trace trace = passage->trace.value_or(Trace());
    const bool isOnlyCarrying =
        evaluation.decision.source == DecidedBy::CarriedText && !passage->reading.effect.isWrite;
    const NetworkApprovalRequest question{
        .decision = evaluation.decision,
        .hosts = {facts.endpoint},
        .request = shownOnCard(facts),
        .fingerprint = isStanding ? (standing.site + ' ' + standing.shape).toUtf8() : fingerprint,
        .mayHaveHappened = !isStanding && counters.isUnanswered(fingerprint),
        .headline = isOnlyCarrying
                        ? formatted("Send text from %1 to %2", trace.carriedFrom.join(" and "), facts.endpoint.host)
                        : passage->headline,
        .shape = passage->reading.effect.shape,
        .scopes = evaluation.questions,
        .standingShape = standing.shape,
        .provenance = passage->provenance,
        .origins = trace.notes};
    const bool isAboutARead = evaluation.answersDeferred && !passage->reading.effect.isWrite;
    if (isAboutARead)
        m_asksAboutARead = true;
    else if (evaluation.answersDeferred)
        m_settledStep = passage->provenance.deferredStep;
    m_cardsChanged.notify();
    ++m_heldRequests;
    const ApprovalResult answer = co_await m_gateway->delegate().ask(question, passage->carrier->cancelToken());
    --m_heldRequests;
    m_asksAboutARead = m_asksAboutARead && !isAboutARead;
    m_cardsChanged.notify();
    if (isStanding && answer.wasDenied && m_refusals.size() < maxRemembered && !m_refusals.contains(standing))
        m_refusals += standing;
    for (const GrantScope &scope : answer.wasDenied ? evaluation.questions : QList<GrantScope>()) {
        if (scope.rule == ruleNameOf(DecidedBy::CarriedText) && m_refusals.size() < maxRemembered)
            m_refusals += scope;
    }
    if (passage->turn && !answer.isApproved && !passage->carrier->cancelToken().isCancelled())
        m_turns.refuse(*passage->turn, answer.reason);
    co_return answer;
}

std::function<bool()> RequestPipeline::validityOf(const Passage &passage, Verdict strictestHost) const
{
    const auto verdictNow = [this, request = passage.request, effect = passage.reading.effect,
                             wasCovered = passage.evaluation.usesCover] {
        const HostGate &gate = m_gateway->gate();
        const Request &facts = request->facts;
        Circumstances circumstances{.grants = m_gateway->delegate().circumstancesOf(facts.endpoint, {}).grants};
        if (const HostGrant *grant = gate.grantFor(facts.endpoint))
            circumstances.access = grant->access;
        const RequestReading reading = RequestReading::of(gate.policy(), facts, effect, CallCounts());
        const Verdict verdict = evaluateRequest(gate.policy(), facts, reading, circumstances).decision.verdict;
        return wasCovered && verdict == Verdict::Ask ? Verdict::Allow : verdict;
    };
    const Verdict strictest = passage.evaluation.questions.isEmpty() ? strictestHost : Verdict::Ask;
    return [this, request = passage.request, verdictNow, strictest, strictestHost] {
        return m_gateway->gate().judgeHost(*request).verdict <= strictestHost && verdictNow() <= strictest;
    };
}

ConnectionRecord RequestPipeline::attemptOf(const Passage &passage, const Decision &decision) const
{
    const Request &facts = passage.request->facts;
    const RequestEffect &effect = passage.reading.effect;
    // What is held as the effect of a risky click is taken for one.
    const bool isWrite = effect.isWrite || passage.evaluation.answersDeferred;
    ConnectionRecord attempt{.protocol = facts.isSecure ? "https" : "http",
                             .endpoint = facts.endpoint,
                             .request = isWrite ? ShownRequest::of(facts, 100, 2000) : ShownRequest::of(facts, 50, 200),
                             .decision = decision,
                             .harmless = isWrite ? QString() : effect.harmless,
                             .answer = passage.wasAsked ? std::optional(passage.answer) : std::nullopt};
    for (const Field &field : facts.fields) {
        if (field.isPassword)
            attempt.passwords += field.value;
    }
    if (const auto account = basicCredentials(passage.request->head.value("Authorization")))
        attempt.passwords.prepend(QString::fromUtf8(*account).section(':', 1));
    if (passage.trace && (isWrite || passage.wasAsked || !passage.trace->carriedFrom.isEmpty()))
        attempt.origins = passage.trace->notes;
    if (!isWrite)
        return attempt;
    attempt.write = {passage.headline, effect.shape, effect.hasAction, passage.provenance.step,
                     passage.evaluation.usedGrants};
    if (const HostGrant *grant = m_gateway->gate().grantFor(facts.endpoint);
        grant && grant->access == SiteAccess::Trusted)
        attempt.write->trustedBy = grant->by;
    attempt.write->wasCovered = passage.evaluation.usesCover;
    return attempt;
}

void RequestPipeline::noteRedirect(const Permit &permit, const QByteArray &location)
{
    const Request &facts = permit.request->facts;
    const QUrl next = QUrl(facts.url()).resolved(QUrl::fromEncoded(location));
    // A sign-in goes on to any address that the guest gives it.
    const auto namesAddress = [](const Field &field) {
        return !field.isPassword && (field.value.contains('?') || field.value.contains("%3F", Qt::CaseInsensitive));
    };
    if ((permit.attempt.answer || permit.attempt.harmless == "sign-in") &&
        next.host(QUrl::FullyEncoded) == facts.endpoint.host && std::ranges::none_of(facts.fields, namesAddress))
        m_landing = facts.endpoint.host.toLatin1() +
                    next.toEncoded(QUrl::RemoveScheme | QUrl::RemoveAuthority | QUrl::RemoveFragment);
}

void RequestPipeline::noteUnanswered(const GuestRequest &request, bool isUnanswered)
{
    NetworkCounters &counters = *m_gateway->services().counters;
    counters.setUnanswered(request.fingerprint(counters.salt()), isUnanswered);
}

} // namespace glovebox
