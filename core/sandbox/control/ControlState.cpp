#include "sandbox/control/ControlState.h"

#include "base/Clock.h"

namespace glovebox {

QString ControlState::holderName() const
{
    return m_holder == Holder::Agent ? "agent" : m_holder == Holder::Person ? "person" : "paused";
}

void ControlState::pause(const QString &reason, const Principal &by)
{
    if (m_holder == Holder::Agent)
        moveTo(Holder::Nobody, {by, reason});
}

void ControlState::setHalted(bool halted, const Principal &by)
{
    if (std::exchange(m_halted, halted) == halted)
        return;
    m_change.by = by;
    Q_EMIT changed();
}

void ControlState::moveTo(Holder holder, Change change)
{
    if (isPrivate())
        m_requestsPrivateUntil = uptime() + std::chrono::seconds(3);
    if (std::exchange(m_holder, holder) == holder)
        return;
    m_change = std::move(change);
    Q_EMIT changed();
}

} // namespace glovebox
