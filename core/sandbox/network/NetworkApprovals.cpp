#include "sandbox/network/NetworkApprovals.h"

#include "sandbox/ApprovalService.h"
#include "sandbox/actions/ActionCard.h"
#include "sandbox/network/NetworkCards.h"

namespace glovebox {

namespace {

constexpr qsizetype maxOpenCards = 40;

} // namespace

Task<ApprovalResult> NetworkApprovals::ask(NetworkApprovalRequest question, CancelToken cancel)
{
    const auto self = shared_from_this();
    const auto context = m_context.lock();
    m_held.removeIf([](const auto &entry) { return entry.value()->settled.isDone(); });
    std::shared_ptr<Held> held = m_held.value(question.fingerprint);
    if (!context || (!held && m_held.size() >= maxOpenCards))
        co_return ApprovalResult{false, "Too many requests already wait for a person."};
    if (question.request && isPrivateAt(question.hosts.first().host))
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
    for (const Endpoint &endpoint : question.isAboutHosts() ? question.hosts : QList<Endpoint>()) {
        if (context->control->wasPrivateSince(askedAt) || m_privateHosts.value(endpoint.host) > askedAt)
            m_privateHosts[endpoint.host] = uptime() + 10s;
    }
    if (cancel.isCancelled())
        co_return ApprovalResult{.request = held->approval ? held->approval->id : QString()};
    if (!held->approval)
        co_return ApprovalResult{false, settled->error().message};
    const Approval &approval = *held->approval;
    const bool isRepeat = *settled && std::exchange(held->isTaken, true) && question.standingShape.isEmpty();
    co_return ApprovalResult{.isApproved = *settled && !isRepeat,
                             .reason = isRepeat   ? "The same request was just sent, on the same approval."
                                       : *settled ? QString()
                                                  : settled->error().message,
                             .hostsOnly = approval.scope == "host",
                             .access = approval.access,
                             .wasDenied = approval.state == ApprovalState::Denied,
                             .request = approval.id,
                             .by = approval.decidedBy.name()};
}

Task<> NetworkApprovals::present(std::shared_ptr<Held> held, NetworkApprovalRequest question, CancelToken cancel)
{
    const auto self = shared_from_this();
    const auto context = m_context.lock();
    const Result<> outcome = co_await hold(held, question, std::move(cancel));
    if (held->approval && held->approval->decidedBy.isSomeone())
        context->trail.noteAnswer();
    if (!outcome && !question.isAboutHosts())
        context->trail.noteDeferredRefused(question.provenance.deferredStep, question.shape);
    if (held->approval && !question.isAboutHosts())
        tellAgent(*held->approval, outcome ? "A person approved it, and it was let through."
                                           : outcome.error().message + pageMayShowSuccess);
    held->settled.complete(outcome);
    m_activity.touch();
}

Task<Result<ApprovalRequest>> NetworkApprovals::cardOf(NetworkApprovalRequest question)
{
    const auto context = m_context.lock();
    InputTrail &trail = context->trail;
    ApprovalRequest card = networkCard(question, trail);
    card.isPrivate = question.request && isPrivateAt(question.hosts.first().host);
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

Task<Result<>> NetworkApprovals::hold(std::shared_ptr<Held> held, NetworkApprovalRequest question, CancelToken cancel)
{
    const auto context = m_context.lock();
    GB_CO_LET(const ApprovalRequest card, co_await cardOf(question));
    Event event{.kind = EventKind::NetworkHeld,
                .facts = {{"type", card.type}, {"rule", card.rule}},
                .texts = {{"summary", card.summary}, {"text", card.isPrivate ? "" : card.text.raw()}}};
    if (!card.isPrivate)
        addOrigins(question.origins, event);
    GB_CO_LET(const qint64 seq, co_await append(event));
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

Task<bool> NetworkApprovals::awaitRequest(std::shared_ptr<Held> held)
{
    const auto approval = held->approval;
    if (held->waiters == 0)
        tellAgent(
            *approval,
            "A person approved it, but the page or program had stopped waiting. Do it once more, and it will pass.");
    co_return co_await approval->changed.waitUntil([&] { return held->waiters > 0 || !approval->isOpen(); });
}

void NetworkApprovals::tellAgent(const Approval &approval, const QString &news)
{
    const ApprovalRequest &card = approval.request;
    const QJsonValue url = card.details["url"];
    const QString what = url.isString() ? card.details["method"].toString() + ' ' + url.toString() : card.summary;
    if (!card.isPrivate && (m_decisionNews.size() < maxOpenCards || m_decisionNews.contains(approval.id)))
        m_decisionNews[approval.id] = formatted("%1: %2", visibleText(elided(what, 200)), news);
}

QString NetworkApprovals::takeNews(bool withBlocked)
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
