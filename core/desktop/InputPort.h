#pragma once

#include "guest/GuestHelper.h"
#include "vm/InputEvents.h"

namespace glovebox {

/// Sends events to the VM's keyboard and tablet without losing any.
///
/// Those devices drop what the guest does not fetch in time. So events go in small batches, and the next waits until
/// the helper has seen the last arrive. If the helper is silent, input still works, paced by the clock instead.
/// So is all input to an imported disk, whose helper cannot count it.
class InputPort {
public:
    using Sender = std::function<Task<Result<>>(InputEvents)>;

    /// The guest's queue holds 32 presses and releases.
    static constexpr int largestBatch = 24;

    InputPort(Sender send, GuestHelper *helper) : m_send(std::move(send)), m_helper(helper) {}

    /// Starts counting afresh. Call it before each action.
    Task<> begin();

    Task<Result<>> post(InputEvents events);
    /// Waits until all that was posted has arrived. After a failure, missing() tells how many transitions did not.
    Task<Result<>> confirm();
    /// Waits briefly for the pointer to get there; a program may hold it elsewhere.
    Task<> awaitPointer(QPoint at);

    int missing() const { return m_missing; }
    bool isCapsLockOn() const { return m_capsLock; }
    /// Whether the helper has vouched for everything since begin().
    bool isConfirmed() const { return m_confirmed; }

private:
    Task<Result<>> postPaced(InputEvents events);
    Task<std::optional<QJsonObject>> sync(qint64 events, Milliseconds timeout);

    Sender m_send;
    GuestHelper *m_helper;
    qint64 m_arrived = 0;
    int m_inFlight = 0;
    int m_missing = 0;
    bool m_capsLock = false;
    bool m_confirmed = false;
};

} // namespace glovebox
