#include "gateway/origins/CardTurns.h"

namespace glovebox {

Task<std::shared_ptr<CardTurns::Ticket>> CardTurns::wait(QString site, Milliseconds patience, CancelToken cancel)
{
    const auto ticket = std::make_shared<Ticket>();
    ticket->site = std::move(site);
    ticket->changed = m_changed;
    m_tickets.removeIf([](const std::weak_ptr<Ticket> &one) { return one.expired(); });
    m_tickets += ticket;
    co_await sleepFor(patience, cancel);
    // Several may wake at once, so the turn is taken in the same breath.
    const auto takesTurn = [&] {
        ticket->hasTurn = ticket->hasTurn || isNext(*ticket);
        return ticket->hasTurn || ticket->refusal;
    };
    co_await m_changed.waitUntil(takesTurn, noTimeout, cancel);
    co_return ticket;
}

bool CardTurns::isNext(const Ticket &ticket) const
{
    const Ticket *latest = nullptr;
    for (const std::weak_ptr<Ticket> &one : m_tickets) {
        const auto other = one.lock();
        if (!other || other->site != ticket.site)
            continue;
        if (other->hasTurn)
            return false;
        latest = other.get();
    }
    return latest == &ticket;
}

void CardTurns::refuse(const Ticket &ticket, const QString &reason)
{
    for (const std::weak_ptr<Ticket> &one : std::as_const(m_tickets)) {
        if (const auto other = one.lock(); other && other->site == ticket.site)
            other->refusal = reason;
    }
    m_changed.notify();
}

} // namespace glovebox
