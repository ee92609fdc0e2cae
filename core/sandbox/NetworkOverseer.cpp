#include "sandbox/NetworkOverseer.h"

#include "base/Json.h"
#include "base/Units.h"
#include "sandbox/ActionCard.h"
#include "sandbox/ApprovalService.h"
#include "sandbox/Recorder.h"
#include "sandbox/writes/NetworkCards.h"

namespace glovebox {

namespace {

constexpr qsizetype mostOpenCards = 40;

/// Its path can hold what was typed as well as its fields can.
ShownRequest withoutContent(ShownRequest request)
{
    request.url = request.url.section('/', 0, 2) + '/';
    request.fields.clear();
    request.omitted = "A person had taken over, so the path and the fields are not recorded.";
    return request;
}

/// Moves what the guest chose out of the facts, so that it can be removed from a log.
Event eventWithTexts(const QString &kind, QJsonObject facts)
{
    Event event{kind};
    for (const char *name : {"host", "method", "url", "fields", "omitted", "reason", "error", "headline", "shape"}) {
        if (const QJsonValue value = facts.take(name); !value.isUndefined())
            event.texts[name] = value.isString() ? value.toString() : QString::fromUtf8(toJson(value));
    }
    event.facts = facts;
    return event;
}

} // namespace

Task<Answer> NetworkOverseer::ask(Question question, CancelToken cancel)
{
    const auto self = shared_from_this();
    const auto context = m_context.lock();
    m_held.removeIf([](const auto &entry) { return entry.value()->settled.isDone(); });
    std::shared_ptr<Held> held = m_held.value(question.fingerprint);
    if (!context || (!held && m_held.size() >= mostOpenCards))
        co_return Answer{false, "Too many requests already wait for a person."};
    if (question.request && context->control->keepsRequestsPrivate())
        m_privateRequests += question.request->url;
    if (!held) {
        held = m_held[question.fingerprint] = std::make_shared<Held>();
        // Nothing will ask again for a card of hosts that the gateway withdrew.
        detach(present(held, question, question.isAboutHosts() ? cancel : CancelToken()));
    }

    const auto countWaiter = [&](int change) {
        held->waiters += change;
        if (!held->approval)
            return;
        context->approvals->setAgentWaiting(held->approval->id, held->waiters > 0);
        held->approval->changed.notify();
    };
    const Milliseconds askedAt = uptime();
    countWaiter(1);
    const auto settled = co_await held->settled.waitFor(noTimeout, cancel);
    countWaiter(-1);
    // Requests that a person made during a takeover may be waiting behind a question about their host.
    if (question.isAboutHosts())
        context->control->prolongPrivacy(askedAt);
    if (cancel.isCancelled())
        co_return Answer{.request = held->approval ? held->approval->id : QString()};
    if (!held->approval)
        co_return Answer{false, settled->error().message};
    const Approval &approval = *held->approval;
    const bool isRepeat = *settled && std::exchange(held->isTaken, true) && question.standingShape.isEmpty();
    co_return Answer{.isApproved = *settled && !isRepeat,
                     .reason = isRepeat   ? "The same request was just sent, on the same approval."
                               : *settled ? QString()
                                          : settled->error().message,
                     .hostsOnly = approval.scope == "host",
                     .access = approval.access,
                     .wasDenied = approval.state == ApprovalState::Denied,
                     .request = approval.id,
                     .by = approval.decidedBy};
}

Task<> NetworkOverseer::present(std::shared_ptr<Held> held, Question question, CancelToken cancel)
{
    const auto self = shared_from_this();
    const auto context = m_context.lock();
    const Result<> outcome = co_await hold(held, question, std::move(cancel));
    if (held->approval && !held->approval->decidedBy.isEmpty())
        context->trail.noteAnswer();
    if (!outcome && !question.isAboutHosts())
        context->trail.noteDeferredRefused(question.provenance.deferredStep, question.shape);
    if (held->approval && !question.isAboutHosts())
        tellAgent(*held->approval, outcome ? "A person approved it, and it was let through."
                                           : outcome.error().message + pageMayShowSuccess);
    held->settled.complete(outcome);
    m_activity.touch();
}

Task<Result<ApprovalRequest>> NetworkOverseer::cardOf(Question question)
{
    const auto context = m_context.lock();
    InputTrail &trail = context->trail;
    ApprovalRequest card = networkCard(question, trail);
    card.isPrivate = question.request && context->control->keepsRequestsPrivate();
    if (question.isAboutHosts() || card.isPrivate)
        co_return card;
    card.stopsClock = trail.takeClockStop(question.provenance.step);
    // One purchase is one card: the request that an approved click leads to is shown with that click.
    if (const auto *click = trail.allowedCauseAt(card.destination);
        click && click->approval && click->approval->request.mayContinue) {
        card.follows = click->approval->id;
        trail.spend(click);
    }
    const InputTrail::Cause *cause = trail.find(question.provenance.step);
    if (context->desktop && (!cause || !cause->isCommand)) {
        GB_CO_LET(card.png, co_await pictureOf(context->desktop, cause ? cause->frame : QImage()));
    }
    // A person may have taken over meanwhile.
    if (context->control->isPrivate())
        card.png.clear();
    co_return card;
}

Task<Result<>> NetworkOverseer::hold(std::shared_ptr<Held> held, Question question, CancelToken cancel)
{
    const auto context = m_context.lock();
    GB_CO_LET(const ApprovalRequest card, co_await cardOf(question));
    GB_CO_LET(const qint64 seq,
              co_await append({.kind = "network.held",
                               .facts = {{"type", card.type}, {"rule", card.rule}},
                               .texts = {{"summary", card.summary}, {"text", card.isPrivate ? "" : card.text.raw()}}}));
    ApprovalService::Waiter waiter{cancel, "The policy changed, or the network stopped."};
    waiter.onRaised = [&](const std::shared_ptr<const Approval> &approval) {
        held->approval = approval;
        context->approvals->setAgentWaiting(approval->id, held->waiters > 0);
    };
    if (!question.isAboutHosts() && question.standingShape.isEmpty())
        waiter.whenReady = [&] { return awaitRequest(held); };
    GB_CO_TRY(co_await ApprovalService(context.get()).request(card, seq, waiter));
    co_return {};
}

Task<bool> NetworkOverseer::awaitRequest(std::shared_ptr<Held> held)
{
    const auto approval = held->approval;
    if (held->waiters == 0)
        tellAgent(
            *approval,
            "A person approved it, but the page or program had stopped waiting. Do it once more, and it will pass.");
    co_return co_await approval->changed.waitUntil([&] { return held->waiters > 0 || !approval->isOpen(); });
}

void NetworkOverseer::tellAgent(const Approval &approval, const QString &news)
{
    const ApprovalRequest &card = approval.request;
    const QJsonValue url = card.details["url"];
    const QString what = url.isString() ? card.details["method"].toString() + ' ' + url.toString() : card.summary;
    if (!card.isPrivate && (m_decisionNews.size() < mostOpenCards || m_decisionNews.contains(approval.id)))
        m_decisionNews[approval.id] = formatted("%1: %2", visibleText(elided(what, 200)), news);
}

Provenance NetworkOverseer::provenance() const
{
    const auto context = m_context.lock();
    if (!context)
        return {};
    Provenance provenance = context->trail.provenance();
    // A person's own keys are not followed.
    if (context->control->keepsRequestsPrivate())
        return {.deferred = provenance.deferred,
                .refusedShapes = provenance.refusedShapes,
                .deferredStep = provenance.deferredStep};
    return provenance;
}

Circumstances NetworkOverseer::circumstancesOf(const Endpoint &endpoint, const Provenance &provenance) const
{
    const auto context = m_context.lock();
    if (!context)
        return {};
    const InputTrail::Cause *allowed = context->trail.allowedCauseAt(endpoint.host);
    return {.isProvoked = provenance.followsInput,
            .isSubmitted = provenance.isSubmitted,
            .deferred = provenance.deferred,
            .isDeferredFresh = provenance.isDeferredFresh,
            .refusedShapes = provenance.refusedShapes,
            .cover = allowed && allowed->seq == provenance.step ? allowed->cover : Circumstances::Cover::None,
            .grants = context->grants->scopesOf(context->id)};
}

void NetworkOverseer::noteAdmitted(const Request &request, const Provenance &provenance, const Evaluation &evaluation)
{
    const auto context = m_context.lock();
    if (!context)
        return;
    InputTrail &trail = context->trail;
    trail.noteSent(request.fields);
    if (evaluation.answersDeferred)
        trail.noteDeferredAllowed(provenance.deferredStep);
    if (const auto *allowed = evaluation.usesCover ? trail.allowedCauseAt(request.endpoint.host) : nullptr) {
        m_spentCover = allowed->approval;
        trail.spend(allowed);
    }
    for (const GrantScope &scope : evaluation.usedGrants)
        context->grants->countUse(context->grants->covering(context->id, scope));
}

void NetworkOverseer::addAuthority(const Attempt &attempt, QJsonObject &facts)
{
    const auto context = m_context.lock();
    if (!context || !attempt.write || attempt.decision.verdict != Verdict::Allow)
        return;
    const Write &write = *attempt.write;
    const auto grant = context->grants->find(context->grants->covering(context->id, write.usedGrants.value(0)));
    if (attempt.answer) {
        facts["by"] = attempt.answer->by;
    } else if (write.wasCovered && m_spentCover) {
        facts["request"] = m_spentCover->id;
        facts["by"] = m_spentCover->decidedBy;
    } else if (grant) {
        facts["grant"] = grant->id;
        facts["by"] = grant->by;
    } else if (!write.trustedBy.isEmpty()) {
        facts["by"] = write.trustedBy;
    }
}

Task<Result<qint64>> NetworkOverseer::append(Event event)
{
    const auto context = m_context.lock();
    if (!context)
        co_return failure("The sandbox has ended.");
    co_return co_await context->log->append(std::move(event));
}

Task<Result<>> NetworkOverseer::record(Attempt attempt)
{
    const auto self = shared_from_this();
    const auto context = m_context.lock();
    // A request that was held during a takeover may be let through after it.
    const bool isPrivate = attempt.request && (m_privateRequests.removeOne(attempt.request->url) || !context ||
                                               context->control->keepsRequestsPrivate());
    if (isPrivate)
        attempt.request = withoutContent(*attempt.request);
    if (isPrivate && attempt.write) {
        attempt.write->headline = "A person sent something to " + attempt.endpoint.host;
        attempt.write->shape.clear();
    }
    if (context && context->recorder)
        context->recorder->notePasswords(attempt.passwords);
    Event event = eventWithTexts("network", attempt.toJson());
    if (isPrivate)
        event.facts["private"] = true;
    addAuthority(attempt, event.facts);
    event.texts["summary"] = attempt.request ? attempt.request->method + ' ' + attempt.request->url
                                             : attempt.protocol + ' ' + attempt.endpoint.toString();
    GB_CO_LET(const qint64 seq, co_await append(event));
    if (attempt.decision.verdict == Verdict::Allow)
        m_failure.clear();
    if (attempt.body && !isPrivate && context)
        context->recorder->recordBody(*attempt.body, seq);
    if (attempt.decision.verdict == Verdict::Allow)
        m_events[attempt.number] = seq;
    if (attempt.decision.verdict == Verdict::Allow && isPrivate)
        m_privateAttempts += attempt.number;
    m_activity.add(attempt);
    co_return {};
}

Task<Result<>> NetworkOverseer::record(AttemptOutcome outcome)
{
    Event event = eventWithTexts("network.result", outcome.toJson());
    const QString status = outcome.status == 0 ? outcome.error : formatted("%1 %2", outcome.status, outcome.error);
    event.texts["summary"] = formatted("%1 sent, %2 received  %3", describeSize(outcome.bytesSent),
                                       describeSize(outcome.bytesReceived), status)
                                 .trimmed();
    event.action = m_events.take(outcome.number);
    m_activity.add(outcome);
    // The reply to a private request may repeat it.
    const bool isPrivate = m_privateAttempts.remove(outcome.number);
    if (const auto context = m_context.lock(); context && outcome.body && !isPrivate)
        context->recorder->recordBody(*outcome.body, event.action);
    GB_CO_TRY(co_await append(event));
    co_return {};
}

void NetworkOverseer::networkFailed(const QString &message)
{
    if (std::exchange(m_failure, message) != message)
        detach(append({.kind = "network.failed", .texts = {{"message", message}}}));
    m_activity.touch();
}

QString NetworkOverseer::takeNews(bool withBlocked)
{
    QStringList lines = m_activity.takeBlocked();
    if (!withBlocked)
        lines.clear();
    lines += std::exchange(m_decisionNews, {}).values();
    for (const auto &held : std::as_const(m_held)) {
        if (held->approval && held->approval->isPending())
            lines +=
                formatted("Waits for a person: %1. Wait, and do not submit it again.", held->approval->request.summary);
    }
    if (!m_failure.isEmpty())
        lines += "The sandbox has lost its network. " + m_failure;
    return lines.isEmpty() ? QString() : "[Glovebox network]\n" + lines.join('\n');
}

} // namespace glovebox
