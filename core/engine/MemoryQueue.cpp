#include "engine/MemoryQueue.h"

#include "base/Units.h"
#include "vm/HostFigures.h"

namespace glovebox {

namespace {

/// A guest takes memory as it first touches it, and few touch more than half. QEMU needs some of its own.
qint64 expectedUse(qint64 limit, qint64 inherited = 0)
{
    return std::max<qint64>(0, limit / 2 - inherited) + 128 * MiB;
}

} // namespace

void MemoryQueue::setBudget(std::optional<qint64> budget)
{
    m_budget = budget;
    m_changed.notify();
}

Task<Result<std::shared_ptr<MemoryShare>>> MemoryQueue::admit(qint64 limit, std::function<void(qint64)> onWait,
                                                              CancelToken cancel)
{
    if (m_budget && limit > *m_budget) {
        co_return badInput("The policy asks for %1 of memory, and the memory_budget of engine.toml is %2.",
                           describeSize(limit), describeSize(*m_budget));
    }
    const auto place = m_waiting.insert(m_waiting.end(), {limit});
    qint64 told = -1;
    const auto isAdmitted = [&] {
        const qint64 ahead = std::distance(m_waiting.begin(), place);
        if (ahead == 0 && fits(limit))
            return true;
        if (std::exchange(told, ahead) != ahead) {
            onShortage();
            onWait(ahead);
        }
        return false;
    };
    // Other programs free memory without telling us.
    while (!co_await m_changed.waitUntil(isAdmitted, 1s, cancel) && !cancel.isCancelled()) {
    }
    m_changed.notify();
    if (cancel.isCancelled()) {
        m_waiting.erase(place);
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    }
    m_admitted.splice(m_admitted.end(), m_waiting, place);
    co_return std::shared_ptr<MemoryShare>(&*place, [this, place](const MemoryShare *) {
        m_admitted.erase(place);
        m_changed.notify();
    });
}

Task<Result<std::shared_ptr<MemoryShare>>> MemoryQueue::borrow(qint64 limit, CancelToken cancel)
{
    if (!co_await m_changed.waitUntil([&] { return m_borrowers == 0 || fits(limit); }, noTimeout, cancel))
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    ++m_borrowers;
    const auto place = m_admitted.insert(m_admitted.end(), {limit});
    co_return std::shared_ptr<MemoryShare>(&*place, [this, place](const MemoryShare *) {
        --m_borrowers;
        m_admitted.erase(place);
        m_changed.notify();
    });
}

bool MemoryQueue::fits(qint64 limit) const
{
    constexpr qint64 leftToTheHost = 512 * MiB;
    qint64 limits = limit;
    qint64 yetToBeTaken = expectedUse(limit);
    for (const MemoryShare &share : m_admitted) {
        limits += share.limit;
        yetToBeTaken += std::max<qint64>(0, expectedUse(share.limit, share.inherited) - privateMemoryOf(share.process));
    }
    return m_admitted.empty() || (limits <= m_budget.value_or(limits) && yetToBeTaken + leftToTheHost <= m_available());
}

} // namespace glovebox
