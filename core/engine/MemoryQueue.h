#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <list>

namespace glovebox {

/// A sandbox's place in the host's memory, until it is dropped.
struct MemoryShare {
    qint64 limit = 0;
    /// Its QEMU, once there is one.
    qint64 process = 0;
    /// What its guest had touched before it started, in a file that it shares with others.
    qint64 inherited = 0;
};

/// Lets sandboxes start in the order in which they ask, as the host has memory for them. It outlives their shares.
class MemoryQueue {
public:
    /// `available` tells how much memory the host has left.
    explicit MemoryQueue(std::function<qint64()> available) : m_available(std::move(available)) {}

    /// The most that the limits may add up to.
    void setBudget(std::optional<qint64> budget);

    /// `onWait` is told how many are ahead in the queue, whenever that changes. A lone sandbox never waits.
    Task<Result<std::shared_ptr<MemoryShare>>> admit(qint64 limit, std::function<void(qint64)> onWait,
                                                     CancelToken cancel);

    /// For a VM that runs for a moment beside the one that it replaces. Without room, these go one at a time.
    Task<Result<std::shared_ptr<MemoryShare>>> borrow(qint64 limit, CancelToken cancel);

    /// Called whenever a sandbox has to wait.
    std::function<void()> onShortage = [] {};

    /// Whether admit() would not wait.
    bool hasRoomFor(qint64 limit) const { return m_waiting.empty() && fits(limit); }

private:
    bool fits(qint64 limit) const;

    std::function<qint64()> m_available;
    std::optional<qint64> m_budget;
    std::list<MemoryShare> m_admitted;
    std::list<MemoryShare> m_waiting;
    int m_borrowers = 0;
    Notifier m_changed;
};

} // namespace glovebox
