#include "sandbox/actions/CallQueue.h"

#include "base/Ids.h"
#include "base/Units.h"

#include <algorithm>

namespace glovebox {

namespace {

QByteArray hashedCallId(const Call &call)
{
    return call.id.isEmpty() ? QByteArray() : sha256(call.id.raw().toUtf8());
}

bool isForgotten(const std::shared_ptr<PendingCall> &run)
{
    return run->phase == PendingCall::Phase::Queued && !run->isAttended() && !run->stop.isCancelled();
}

} // namespace

bool PendingCall::isAttended() const
{
    return !std::ranges::all_of(callers, &CancelToken::isCancelled);
}

CallQueue::CallQueue(Runner runner, ApprovalQueue *approvals) : m_runner(std::move(runner)), m_approvals(approvals)
{
    connect(approvals, &ApprovalQueue::changed, this, [this] { m_changed.notify(); });
}

Task<Outcome> CallQueue::submit(Call call, Caller caller)
{
    constexpr qsizetype maxIds = 16;
    const QByteArray fingerprint = call.fingerprint();
    const QByteArray id = hashedCallId(call);
    auto run = findRetried(call, fingerprint);
    const bool isNew = !run;
    if (isNew && m_line.size() >= maxUnfinished) {
        const auto forgotten = std::ranges::find_if(m_line, isForgotten);
        if (forgotten == m_line.end())
            co_return {Outcome::Status::Failed,
                       formatted("Not performed: %1 calls are waiting already.", maxUnfinished)};
        (*forgotten)->stop.cancel();
    }
    if (isNew) {
        const bool isPassive = call.isPassive();
        run = std::make_shared<PendingCall>(PendingCall{.call = std::move(call),
                                                        .handle = "c-" + randomId(12),
                                                        .fingerprint = fingerprint,
                                                        .isPassive = isPassive});
        m_line.push_back(run);
    }
    if (!id.isEmpty() && !run->ids.contains(id) && run->ids.size() < maxIds)
        run->ids += id;
    auto attending = awaitResult(run, std::move(caller));
    if (isNew)
        detach(execute(run));
    co_return co_await attending;
}

Task<Outcome> CallQueue::resume(QString handle, Caller caller)
{
    if (const auto run = std::ranges::find(m_line, handle, &PendingCall::handle); run != m_line.end())
        co_return co_await awaitResult(*run, std::move(caller));
    if (const auto run = std::ranges::find(m_finished, handle, &PendingCall::handle); run != m_finished.end())
        co_return co_await awaitResult(*run, std::move(caller));
    co_return {Outcome::Status::BadInput, formatted("There is no call with the handle %1.", inQuotes(handle))};
}

void CallQueue::open()
{
    m_open = true;
    m_changed.notify();
}

Task<> CallQueue::close()
{
    m_open = false;
    for (const auto &run : m_line)
        run->stop.cancel();
    m_changed.notify();
    co_await m_changed.waitUntil([this] { return m_line.empty(); }, 30s);
}

void CallQueue::setPaused(const QString &reason)
{
    m_pauseReason = reason;
    m_changed.notify();
}

void CallQueue::interrupt()
{
    for (const auto &run : m_line) {
        if (run->phase == PendingCall::Phase::Performing)
            run->stop.cancel();
    }
}

void CallQueue::markStale()
{
    for (const auto &run : m_line)
        run->isStale = true;
}

void CallQueue::startOver()
{
    for (const auto &run : m_line) {
        run->stop.cancel();
        run->fingerprint.clear();
    }
    for (const auto &run : m_finished)
        run->fingerprint.clear();
}

void CallQueue::charge(Milliseconds elapsed, Milliseconds limit)
{
    for (const auto &run : m_line) {
        if (run->phase != PendingCall::Phase::Performing || run->stop.isCancelled())
            continue;
        run->charged += elapsed;
        if (run->charged > limit) {
            run->timedOutAfter = limit;
            run->stop.cancel();
        }
    }
}

Task<bool> CallQueue::waitOutPause(std::shared_ptr<PendingCall> run)
{
    if (!isPaused())
        co_return true;
    run->phase = PendingCall::Phase::Queued;
    m_changed.notify();
    co_return co_await takeTurn(run);
}

Task<bool> CallQueue::waitForResume(std::shared_ptr<PendingCall> run)
{
    run->phase = PendingCall::Phase::Held;
    m_changed.notify();
    co_await m_changed.waitUntil([this] { return !isPaused() || !m_open; });
    co_return m_open;
}

Milliseconds CallQueue::idleTime() const
{
    const bool isBusy = m_isBetweenCalls || isAnyPerforming() || std::ranges::any_of(m_line, &PendingCall::isAttended);
    return isBusy ? 0ms : uptime() - m_lastActivity;
}

Task<bool> CallQueue::takeTurn(std::shared_ptr<PendingCall> run)
{
    const auto isOver = [&run] { return run->stop.isCancelled() || (run->approval && !run->approval->isOpen()); };
    co_await m_changed.waitUntil([&] { return isOver() || hasTurn(*run); }, noTimeout, run->stop);
    if (isOver())
        co_return false;
    run->phase = PendingCall::Phase::Performing;
    run->approval.reset();
    co_return true;
}

void CallQueue::hold(const std::shared_ptr<PendingCall> &run, std::shared_ptr<const Approval> approval)
{
    run->phase = PendingCall::Phase::Held;
    run->approval = std::move(approval);
    m_approvals->setAgentWaiting(run->approval->id, run->isAttended());
    m_changed.notify();
}

Task<std::shared_ptr<void>> CallQueue::takeGap()
{
    co_await m_changed.waitUntil([this] { return !m_isBetweenCalls && !isAnyPerforming(); });
    m_isBetweenCalls = true;
    co_return std::shared_ptr<void>(nullptr, [this](void *) {
        m_isBetweenCalls = false;
        m_changed.notify();
    });
}

/// A retry is the same call under the same id. MCP has no ids, and a model gives its retry a new one, so it is also the
/// same call as one whose outcome nobody has had: if that was held, or if this one has no id to tell them apart.
std::shared_ptr<PendingCall> CallQueue::findRetried(const Call &call, const QByteArray &fingerprint) const
{
    constexpr Milliseconds maxRetryDelay = 2min;
    // A look is simply taken again. A wait that began anew at each retry might never end.
    const auto isWait = [](const Action &action) {
        return std::holds_alternative<gesture::Wait>(action.gestures.front());
    };
    if (call.problem || call.perform ||
        (call.isPassive() && (call.id.isEmpty() || std::ranges::none_of(call.actions, isWait))))
        return nullptr;
    const QByteArray id = hashedCallId(call);
    for (const auto &run : m_line) {
        const bool wasLeft = !run->isAttended() && !run->stop.isCancelled() &&
                             (id.isEmpty() || run->phase != PendingCall::Phase::Performing);
        if (run->fingerprint == fingerprint && (run->ids.contains(id) || wasLeft))
            return run;
    }
    bool isLatest = true;
    for (auto run = m_finished.rbegin(); run != m_finished.rend(); ++run) {
        const PendingCall &earlier = **run;
        const bool mustNotRepeat = earlier.hasBegun && earlier.ids.contains(id);
        const bool wasMissed = isLatest && !earlier.outcomeDelivered && uptime() - earlier.finishedAt < maxRetryDelay &&
                               (earlier.wasDenied || (earlier.hasBegun && id.isEmpty()));
        if (earlier.fingerprint == fingerprint && (mustNotRepeat || wasMissed))
            return *run;
        isLatest = isLatest && earlier.isPassive;
    }
    return nullptr;
}

Task<> CallQueue::execute(std::shared_ptr<PendingCall> run)
{
    run->outcome = co_await m_runner(run);
    m_lastActivity = run->finishedAt = uptime();
    std::erase(m_line, run);
    remember(run);
    m_changed.notify();
}

Task<Outcome> CallQueue::awaitResult(std::shared_ptr<PendingCall> run, Caller caller)
{
    const auto noteAttendance = [&] {
        if (run->approval)
            m_approvals->setAgentWaiting(run->approval->id, run->isAttended());
        m_changed.notify();
    };
    const auto seat = run->callers.insert(run->callers.end(), caller.cancel);
    noteAttendance();
    std::shared_ptr<const Approval> announced;
    const auto hasEnded = [&] {
        if (run->approval && run->approval->isPending() && std::exchange(announced, run->approval) != run->approval &&
            caller.onHeld)
            caller.onHeld(*run->approval);
        return run->outcome.has_value();
    };
    // A call needs a caller for a moment in order to start.
    co_await m_changed.waitUntil(hasEnded, std::max(caller.timeout, 100ms), caller.cancel);
    run->callers.erase(seat);
    m_lastActivity = uptime();
    noteAttendance();

    if (caller.cancel.isCancelled()) {
        // A held call stays before the person. It cannot run unless it is asked for again.
        const bool goesOn = (run->phase == PendingCall::Phase::Held && !run->call.perform) ||
                            (run->hasBegun && caller.merelyLeft && caller.merelyLeft());
        if (!run->isAttended() && !goesOn)
            run->stop.cancel();
        co_return {Outcome::Status::Cancelled, "Cancelled."};
    }
    run->outcomeDelivered = run->outcome.has_value();
    co_return run->outcome.value_or(unfinished(*run));
}

Outcome CallQueue::unfinished(const PendingCall &run) const
{
    if (run.phase == PendingCall::Phase::Performing && run.hasBegun)
        return {.status = Outcome::Status::Running, .text = "Still running.", .handle = run.handle};
    QString why = m_open ? "an earlier call has yet to finish" : "the sandbox is still starting";
    if (isPaused())
        why = m_pauseReason;
    if (run.approval && run.approval->isPending())
        why = formatted("it waits for a person's approval (rule \"%1\")", run.approval->request.rule);
    return {.status = Outcome::Status::Pending,
            .text = formatted("Pending, not performed: %1.", why),
            .handle = run.handle};
}

bool CallQueue::hasTurn(const PendingCall &run) const
{
    if (!m_open || isPaused() || !run.isAttended() || (!run.isPassive && (m_isBetweenCalls || isAnyPerforming())))
        return false;
    for (const auto &earlier : m_line) {
        if (earlier.get() == &run)
            return true;
        const bool mayOvertake = run.isPassive && earlier->phase == PendingCall::Phase::Held;
        if (earlier->isAttended() && !mayOvertake)
            return false;
    }
    return true;
}

bool CallQueue::isAnyPerforming() const
{
    return std::ranges::any_of(
        m_line, [](const auto &run) { return run->phase == PendingCall::Phase::Performing && !run->isPassive; });
}

void CallQueue::remember(const std::shared_ptr<PendingCall> &run)
{
    constexpr size_t maxKeptWhole = 8;
    run->call = {};
    run->wasDenied = run->approval && run->approval->state == ApprovalState::Denied;
    run->approval.reset();
    m_finished.push_back(run);
    if (m_finished.size() > maxRemembered)
        m_finished.pop_front();
    if (m_finished.size() <= maxKeptWhole)
        return;
    PendingCall &old = *m_finished[m_finished.size() - 1 - maxKeptWhole];
    if (old.callers.empty()) {
        old.outcome->png.clear();
        old.outcome->compact.clear();
        old.outcome->details = {};
        old.outcome->text = elided(old.outcome->text, KiB);
    }
}

} // namespace glovebox
