#pragma once

#include "base/Async.h"
#include "base/Clock.h"

#include <QHash>

namespace glovebox {

/// Lets each client make `burst` requests at once, and then one in each `interval`.
class RateLimit {
public:
    RateLimit(int burst, Milliseconds interval, Clock clock = uptime)
        : m_burst(burst), m_interval(interval), m_clock(std::move(clock))
    {
    }

    bool admits(const QString &client)
    {
        constexpr qsizetype maxClients = 4096;
        const Milliseconds now = m_clock();
        if (m_paidOffAt.size() >= maxClients)
            m_paidOffAt.removeIf([now](const auto &entry) { return entry.value() <= now; });
        const Milliseconds paidOff = std::max(now, m_paidOffAt.value(client)) + m_interval;
        if (paidOff > now + m_burst * m_interval || (m_paidOffAt.size() >= maxClients && !m_paidOffAt.contains(client)))
            return false;
        m_paidOffAt[client] = paidOff;
        return true;
    }

private:
    int m_burst;
    Milliseconds m_interval;
    Clock m_clock;
    QHash<QString, Milliseconds> m_paidOffAt;
};

} // namespace glovebox
