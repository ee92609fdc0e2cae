#include "sandbox/ApprovalService.h"

#include "approval/StandIn.h"
#include "base/Json.h"
#include "base/Units.h"
#include "policy/PolicyWriter.h"
#include "sandbox/network/SandboxNetwork.h"

namespace glovebox {

namespace {

/// What the person is shown, but for what its subject's event holds already, or must not: a clipboard's text.
Event approvalEvent(const Approval &approval, bool isPrivate, qint64 subject)
{
    const ApprovalRequest &request = approval.request;
    Event event{
        .kind = EventKind::Approval, .facts = {{"request", approval.id}, {"rule", request.rule}}, .action = subject};
    if (!request.demand.isEmpty())
        event.facts["needs"] = request.demand.describe();
    if (isPrivate)
        return event;
    QJsonObject card = request.toJson();
    for (const char *name : {"text", "details", "summary", "sandbox"})
        card.remove(name);
    event.facts["fingerprint"] = QString(approval.fingerprint);
    event.texts = {{"headline", card.take("headline").toString()}, {"card", toJson(card)}};
    event.png = request.png;
    return event;
}

void addSignature(Event &event, const QString &person, const DecisionProof &proof)
{
    event.facts["person"] = person;
    event.facts["signature"] = proof.signature;
    if (!proof.shownCard.isEmpty())
        event.texts["shown"] = proof.shownCard;
}

Event endorsementEvent(const Approval &approval, const Endorsement &yes, qint64 subject)
{
    Event event{.kind = EventKind::Decision,
                .facts = {{"request", approval.id},
                          {"state", approvalStateName(ApprovalState::Pending)},
                          {"by", Principal{yes.person, Principal::passkey}.name()}},
                .texts = {{"note", yes.note}},
                .action = subject};
    addSignature(event, yes.person, yes.proof);
    return event;
}

/// All but the one that approved it, if one did.
QList<Endorsement> earlierSignersOf(const Approval &approval)
{
    QList<Endorsement> earlier = approval.signers.all();
    if (!earlier.isEmpty() && approval.decidedBy.isSomeone() && approval.state != ApprovalState::Denied)
        earlier.removeLast();
    return earlier;
}

Event decisionEvent(const Approval &approval, qint64 subject)
{
    Event event{.kind = EventKind::Decision,
                .facts = {{"request", approval.id},
                          {"state", approvalStateName(approval.state)},
                          {"by", approval.decidedBy.name()}},
                .texts = {{"note", approval.note}},
                .action = subject};
    const QList<Endorsement> earlier = earlierSignersOf(approval);
    QJsonArray signers;
    for (const Endorsement &yes : earlier)
        signers += QJsonObject{{"person", yes.person}, {"device", yes.device()}};
    if (!signers.isEmpty())
        event.facts["earlier_signers"] = signers;
    // A yes that has lapsed is nobody's decision any more.
    if (approval.proof.signature.isEmpty() || !approval.decidedBy.isSomeone())
        return event;
    const bool wasEndorsed = earlier.size() < approval.signers.all().size();
    addSignature(event, wasEndorsed ? approval.signers.all().last().person : approval.decidedBy.account,
                 approval.proof);
    return event;
}

Event grantEvent(EventKind::Known kind, const TimedGrant &grant, const Principal &principal)
{
    const GrantScope &scope = grant.scope;
    const QString place = scope.site.isEmpty() ? scope.rule : scope.rule + " at " + scope.site;
    Event event{
        .kind = kind,
        .facts = {{"grant", grant.id}, {"rule", scope.rule}, {"by", principal.name()}},
        .texts = {{"site", scope.site}, {"summary", scope.shape.isEmpty() ? place : place + ": " + scope.shape}}};
    if (!scope.pack.isEmpty())
        event.facts["pack"] = scope.pack;
    return event;
}

} // namespace

Task<Result<std::shared_ptr<const Approval>>> ApprovalService::request(ApprovalRequest card, qint64 subject,
                                                                       Waiter waiter)
{
    ApprovalQueue &queue = *m_context->approvals;
    GB_CO_LET(const auto approval, co_await raise(std::move(card), subject));
    if (waiter.onRaised)
        waiter.onRaised(approval);
    co_await awaitDecision(approval, subject, waiter.cancel);

    if (approval->state == ApprovalState::Approved && !waiter.cancel.isCancelled()) {
        if (const auto recorded = co_await recordDecision(approval, subject); !recorded)
            queue.cancel(approval->id, recorded.error().message);
        else if ((!waiter.whenReady || co_await waiter.whenReady()) && queue.use(approval->id))
            co_return approval;
    }
    queue.cancel(approval->id, waiter.whyCancelled);
    GB_CO_TRY(co_await recordDecision(approval, subject));
    co_return failure(ErrorKind::Refused, approval->refusal());
}

Task<> ApprovalService::awaitDecision(std::shared_ptr<const Approval> approval, qint64 subject, CancelToken cancel)
{
    qsizetype recorded = 0;
    const auto hasUnrecorded = [&] { return recorded < earlierSignersOf(*approval).size(); };
    do {
        co_await approval->changed.waitUntil([&] { return !approval->isPending() || hasUnrecorded(); }, noTimeout,
                                             cancel);
        while (hasUnrecorded()) {
            const Event event = endorsementEvent(*approval, approval->signers.all()[recorded++], subject);
            if (const auto written = co_await m_context->log->append(event); !written)
                m_context->approvals->cancel(approval->id, written.error().message);
        }
    } while (approval->isPending() && !cancel.isCancelled());
}

Task<Result<>> ApprovalService::endorse(std::shared_ptr<const Approval> approval, Endorsement yes, Roster roster)
{
    GB_CO_TRY(m_context->approvals->endorse(approval->id, yes, roster));
    if (!approval->isPending())
        GB_CO_TRY(co_await grant(approval->request.offers.standing, Grants::longest, approval->decidedBy));
    co_return {};
}

Task<Result<QString>> ApprovalService::decide(std::shared_ptr<const Approval> approval, Ruling ruling,
                                              Principal principal)
{
    const ApprovalRequest &card = approval->request;
    if (!ruling.fingerprint.isEmpty() && ruling.fingerprint != approval->fingerprint)
        co_return failure(ErrorKind::Refused, "Request %1 is not the one that was shown. Look at it again.",
                          approval->id);
    // The queue takes no plain yes to a demand, and says why.
    const bool mayGrant = ruling.approves && card.demand.isEmpty();
    GB_CO_LET(const QList<GrantScope> scopes, mayGrant ? scopesToGrant(card, ruling) : QList<GrantScope>());
    GB_CO_TRY(m_context->approvals->decide(approval->id, ruling.approves, ruling.note, principal, ruling.scope,
                                           ruling.access, ruling.proof));
    // The log keeps its order, so nothing can be done under a grant before it is recorded.
    auto granted = grant(scopes, ruling.grantTime == 0ms ? Grants::longest : ruling.grantTime, principal);
    if (ruling.approves && ruling.access == SiteAccess::Trusted && card.type == "request")
        GB_CO_TRY(co_await m_context->network->trust({card.destination, card.offers.port}, principal));
    co_return co_await granted;
}

Result<QList<GrantScope>> ApprovalService::scopesToGrant(const ApprovalRequest &card, const Ruling &ruling) const
{
    if (ruling.access != SiteAccess::Asks && !card.offers.accesses.contains(ruling.access))
        return badInput("This request does not offer %1.",
                        ruling.access == SiteAccess::Trusted ? "trusting a site" : "a site for reading only");
    if (!ruling.grantsShape && ruling.grantTime == 0ms)
        return card.offers.standing;
    const QList<GrantScope> &scopes = ruling.grantsShape ? card.offers.shape : card.offers.timed;
    if (scopes.isEmpty() && card.offers.accesses == QList{SiteAccess::Trusted})
        return badInput("This request does not say what it does, so others like it cannot be told apart. Approve it "
                        "once, or trust the site.");
    if (scopes.isEmpty())
        return badInput("This request can only be approved once, and not for a time.");
    if (card.ruleText != writeRulesNamed(m_context->policy().settings(), card.rule))
        return badInput("The rule has changed since it asked, so this request can only be approved once.");
    if (ruling.grantTime != 0ms && (ruling.grantTime < 1s || ruling.grantTime > Grants::longest))
        return badInput("A grant lasts from 1 s to %1. For longer, save it to a policy.",
                        describeDuration(Grants::longest));
    return scopes;
}

Task<Result<QString>> ApprovalService::grant(QList<GrantScope> scopes, Milliseconds duration, Principal principal)
{
    if (scopes.isEmpty())
        co_return QString();
    QStringList ids;
    std::vector<Task<Result<qint64>>> records;
    for (const GrantScope &scope : std::as_const(scopes)) {
        const TimedGrant made =
            m_context->grants->add({.sandbox = m_context->id, .scope = scope, .by = principal}, duration);
        Event event = grantEvent(EventKind::Grant, made, principal);
        event.facts["ms"] = qint64(duration.count());
        ids += made.id;
        records.push_back(m_context->log->append(event));
    }
    for (auto &record : records) {
        if (const auto recorded = co_await record; !recorded) {
            m_context->grants->removeIf([&ids](const TimedGrant &one) { return ids.contains(one.id); });
            co_return Failure(recorded.error());
        }
    }
    co_return ids.first();
}

Task<> ApprovalService::revoke(TimedGrant grant, Principal principal)
{
    m_context->grants->revoke(grant.id);
    if (m_context->network)
        m_context->network->reviewConnections();
    std::ignore = co_await m_context->log->append(grantEvent(EventKind::GrantRevoked, grant, principal));
}

Task<Result<std::shared_ptr<const Approval>>> ApprovalService::raise(ApprovalRequest card, qint64 subject)
{
    // A person who has taken over is there to answer.
    if (m_context->options.unattended && !m_context->control->isPrivate()) {
        GB_CO_TRY(co_await m_context->log->append(
            {.kind = EventKind::Decision, .facts = {{"state", "denied"}, {"by", "unattended"}}, .action = subject}));
        co_return failure(
            ErrorKind::Refused,
            "Not performed: it needs a person's approval (rule \"%1\"), and this sandbox runs unattended. %2",
            card.rule, card.reason);
    }
    if (m_context->control->isHalted())
        co_return failure(ErrorKind::Refused, "Not performed: a person has stopped everything.");
    card.demand = m_context->policy().settings().demand.joinedWith(card.demand);
    // A passkey signs for the card, and for nothing wider.
    if (!card.demand.isEmpty())
        card.offers = {.standing = card.offers.standing};
    card.sandbox = m_context->id;
    card.task = m_context->options.task;
    card.ruleText = writeRulesNamed(m_context->policy().settings(), card.rule);
    for (const auto &[claimSubject, text] : m_context->claims.asKeyValueRange())
        card.claims += {claimSubject, text};
    GB_CO_LET(const auto approval, m_context->approvals->raise(card, m_context->policy().approvalExpiry()));
    // At once, so that it never shows in anybody's queue. Nothing goes ahead before the log has both events.
    if (const auto &standIn = m_context->options.standIn; standIn && !m_context->control->isPrivate())
        GB_CO_TRY(m_context->approvals->decide(approval->id, standIn->approves(card), {}, {StandIn::name}, "host"));
    const auto recorded = co_await m_context->log->append(
        approvalEvent(*approval, card.isPrivate || m_context->control->isPrivate(), subject));
    if (!recorded) {
        m_context->approvals->cancel(approval->id, recorded.error().message);
        co_return Failure(recorded.error());
    }
    co_return approval;
}

Task<Result<>> ApprovalService::recordDecision(std::shared_ptr<const Approval> approval, qint64 subject)
{
    GB_CO_TRY(co_await m_context->log->append(decisionEvent(*approval, subject)));
    co_return {};
}

} // namespace glovebox
