#include "sandbox/lifecycle/TimeLimits.h"

#include "base/Units.h"

namespace glovebox {

TimeLimits::TimeLimits(const SandboxContext *context, CallQueue *calls, const ActionPipeline *pipeline)
    : m_context(context), m_calls(calls), m_pipeline(pipeline)
{
    m_ticker.setInterval(1s);
    connect(&m_ticker, &QTimer::timeout, this, &TimeLimits::tick);
    connect(context->approvals.get(), &ApprovalQueue::changed, this, [this] {
        const bool isHeld = m_context->approvals->stopsClock();
        m_changesWhenHeld = isHeld ? m_changesWhenHeld.value_or(m_pipeline->changeCount()) : std::optional<qint64>();
    });
}

void TimeLimits::start()
{
    m_lastTick = uptime();
    m_ticker.start();
}

void TimeLimits::tick()
{
    constexpr Milliseconds maxUnattendedHoldTime = 5min;
    const Milliseconds now = uptime();
    const Milliseconds elapsed = now - std::exchange(m_lastTick, now);
    if (m_context->control->holder() != ControlState::Holder::Agent || m_context->control->isHalted())
        return;

    const Limits &limits = m_context->policy().limits();
    // An agent that works on while a request is pending is not waiting for it.
    if (m_changesWhenHeld != m_pipeline->changeCount())
        m_lived += elapsed;
    if (!m_changesWhenHeld)
        m_calls->charge(elapsed, limits.callTimeout);
    m_idle = m_changesWhenHeld ? 0ms : std::min(m_idle + elapsed, m_calls->idleTime());

    if (limits.lifetime && m_lived >= *limits.lifetime)
        Q_EMIT ranOut("lifetime", formatted("Its lifetime of %1 ran out.", describeDuration(*limits.lifetime)));
    else if (limits.idle && m_idle >= *limits.idle)
        Q_EMIT ranOut("idle", formatted("Its agent made no call for %1.", describeDuration(*limits.idle)));
    else if (m_context->desktop->input().isHolding() && m_calls->idleTime() > maxUnattendedHoldTime)
        Q_EMIT inputAbandoned();
}

} // namespace glovebox
