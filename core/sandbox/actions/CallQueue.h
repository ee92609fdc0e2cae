#pragma once

#include "action/Call.h"
#include "approval/ApprovalQueue.h"
#include "base/Clock.h"

#include <deque>
#include <list>

namespace glovebox {

/// Someone who waits for a call's outcome.
struct Caller {
    CancelToken cancel;
    /// After this long the caller gets Pending or Running, with a handle.
    Milliseconds timeout = noTimeout;
    std::function<void(const Approval &)> onHeld;
    /// If set and true once `cancel` is, the caller has merely left: what is being performed goes on to its end.
    std::function<bool()> merelyLeft;
};

/// A call on its way. It outlives a caller that gives up, so that a retry finds it instead of repeating it.
struct PendingCall {
    enum class Phase { Queued, Held, Performing };

    Call call;
    QString handle;
    QByteArray fingerprint;
    /// Hashes of the vendor's ids under which it was asked for.
    QByteArrayList ids;
    bool isPassive = false;
    Phase phase = Phase::Queued;
    /// Whether any of it has reached the guest.
    bool hasBegun = false;
    std::shared_ptr<const Approval> approval;
    std::list<CancelToken> callers;
    CancelToken stop;
    /// How long it has had its turn, not counting waits for a person.
    Milliseconds charged{0};
    /// The limit that stopped it, if one did.
    std::optional<Milliseconds> timedOutAfter;
    /// It was made before the desktop last changed under the agent.
    bool isStale = false;
    std::optional<Outcome> outcome;
    /// An uptime.
    Milliseconds finishedAt{0};
    bool outcomeDelivered = false;
    bool wasDenied = false;

    bool isAttended() const;
};

/// Gives one sandbox's calls their turns, in order, and runs each at most once.
/// A call starts, or goes on after approval, only while a caller waits for it.
class CallQueue : public QObject {
public:
    using Runner = std::function<Task<Outcome>(std::shared_ptr<PendingCall>)>;

    static constexpr size_t maxUnfinished = 32;
    static constexpr size_t maxRemembered = 1000;

    /// The owner keeps this queue alive while a task of it or of `runner` runs.
    CallQueue(Runner runner, ApprovalQueue *approvals);

    Task<Outcome> submit(Call call, Caller caller);
    Task<Outcome> resume(QString handle, Caller caller);

    /// Until this is called, every call waits.
    void open();
    /// Stops every call, and waits for them to end.
    Task<> close();

    /// While there is a reason, such as "the sandbox is paused", no call gets a turn.
    void setPaused(const QString &reason);
    /// Stops the calls that are being performed.
    void interrupt();
    /// Marks every call that has not ended.
    void markStale();
    /// Stops every call, and forgets which ones were performed: the guest no longer knows of them.
    void startOver();
    /// Adds to the time of the calls that are being performed, and stops those that reach the limit.
    void charge(Milliseconds elapsed, Milliseconds limit);

    /// The agent is at work, though not with a call.
    void noteActivity() { m_lastActivity = uptime(); }
    /// How long no call has been performed or waited for.
    Milliseconds idleTime() const;

    // For the runner.
    /// False if the run was stopped, or its approval lapsed, first.
    Task<bool> takeTurn(std::shared_ptr<PendingCall> run);
    /// Lets passive calls by, and others too while no caller waits for this one.
    void hold(const std::shared_ptr<PendingCall> &run, std::shared_ptr<const Approval> approval);

    /// If the queue is paused, gives up the run's turn and takes it again. False if the run was stopped first.
    Task<bool> waitOutPause(std::shared_ptr<PendingCall> run);
    /// For a run that has only its outcome left to give. False if the queue was closed before its pause ended.
    Task<bool> waitForResume(std::shared_ptr<PendingCall> run);

    /// No call that is not passive has its turn until the result is dropped.
    Task<std::shared_ptr<void>> takeGap();

private:
    std::shared_ptr<PendingCall> findRetried(const Call &call, const QByteArray &fingerprint) const;
    Task<> execute(std::shared_ptr<PendingCall> run);
    Task<Outcome> awaitResult(std::shared_ptr<PendingCall> run, Caller caller);
    Outcome unfinished(const PendingCall &run) const;
    bool isPaused() const { return !m_pauseReason.isEmpty(); }
    bool hasTurn(const PendingCall &run) const;
    bool isAnyPerforming() const;
    void remember(const std::shared_ptr<PendingCall> &run);

    Runner m_runner;
    ApprovalQueue *m_approvals;
    Milliseconds m_lastActivity{0};
    bool m_open = false;
    QString m_pauseReason;
    bool m_isBetweenCalls = false;
    std::vector<std::shared_ptr<PendingCall>> m_line;
    std::deque<std::shared_ptr<PendingCall>> m_finished;
    Notifier m_changed;
};

} // namespace glovebox
