#pragma once

#include "base/Async.h"

#include <QList>

namespace glovebox {

/// A search box asks for suggestions at every key, and its results come in several requests, all with the same text.
/// So the reads that carry text to one site get their cards one at a time, and the latest first. Its yes lets the
/// others pass, which then carry nothing new.
class CardTurns {
public:
    /// The turn is over when this is destroyed.
    struct Ticket {
        ~Ticket() { changed.notify(); }

        QString site;
        Notifier changed;
        bool hasTurn = false;
        /// Why the request that went first was refused, if it was.
        std::optional<QString> refusal;
    };

    /// `patience` is how long to wait for a later request.
    Task<std::shared_ptr<Ticket>> wait(QString site, Milliseconds patience, CancelToken cancel);
    /// Also refuses those that wait behind it.
    void refuse(const Ticket &ticket, const QString &reason);

private:
    bool isNext(const Ticket &ticket) const;

    QList<std::weak_ptr<Ticket>> m_tickets;
    Notifier m_changed;
};

} // namespace glovebox
