#pragma once

#include "base/Async.h"
#include "base/Clock.h"
#include "base/Ids.h"

#include <QHash>

namespace glovebox {

/// Random words that stand for something for a time. Beyond `capacity`, the oldest gives way.
class Tickets {
public:
    Tickets(Milliseconds life, qsizetype capacity, Clock clock = uptime)
        : m_life(life), m_capacity(capacity), m_clock(std::move(clock))
    {
    }

    /// In Base64 for URLs. `meaning` is not empty.
    QString issue(const QString &meaning)
    {
        if (m_entries.size() >= m_capacity)
            m_entries.erase(std::ranges::min_element(m_entries, {}, &Entry::deadline));
        const QByteArray ticket = randomBytes(24).toBase64(QByteArray::Base64UrlEncoding);
        m_entries[sha256(ticket)] = {meaning, m_clock() + m_life};
        return ticket;
    }

    /// Empty for one that is unknown, spent or too old.
    QString meaningOf(const QString &untrusted) const
    {
        const Entry entry = m_entries.value(sha256(untrusted.toUtf8()));
        return m_clock() < entry.deadline ? entry.meaning : QString();
    }

    QString spend(const QString &untrusted)
    {
        QString meaning = meaningOf(untrusted);
        m_entries.remove(sha256(untrusted.toUtf8()));
        return meaning;
    }

private:
    struct Entry {
        QString meaning;
        Milliseconds deadline{0};
    };

    Milliseconds m_life;
    qsizetype m_capacity;
    Clock m_clock;
    /// By the ticket's hash, so that the time of a look-up tells nothing of it.
    QHash<QByteArray, Entry> m_entries;
};

} // namespace glovebox
