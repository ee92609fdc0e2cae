#pragma once

#include "base/Result.h"
#include "writes/RecordedWrite.h"

#include <QMap>
#include <QStringList>

#include <atomic>

namespace glovebox {

class SessionReader;

/// "What did it change?": the writes among a session's events, which may be anyone's.
class WriteList {
public:
    /// Blocks for one pass over the events.
    static Result<WriteList> read(SessionReader &reader, const std::atomic_bool &stop = false);

    /// Takes the next event, flat as `log --json` prints it. True if the list has changed.
    bool add(const QJsonObject &event);
    qint64 lastSeq() const { return m_lastSeq; }

    /// Each oldest first.
    const QList<RecordedWrite> &sent() const { return m_sent; }
    const QList<RecordedWrite> &refused() const { return m_refused; }
    /// What the lists cannot tell, in sentences: tunnels and WebSockets, and writes beyond their limits.
    QStringList caveats() const;

private:
    void addStep(const QJsonObject &event);
    void addDecision(const QJsonObject &event);
    bool addAttempt(const QJsonObject &event);
    bool addResult(const QJsonObject &event);
    bool noteUnreadSite(const QJsonObject &event);
    /// A session from before writes were logged as such names neither their cause nor who allowed them.
    void inferOrigin(RecordedWrite &write, const QJsonObject &event);
    void keep(RecordedWrite write, const QJsonObject &event);

    QList<RecordedWrite> m_sent;
    QList<RecordedWrite> m_refused;
    qint64 m_unlistedSent = 0;
    qint64 m_unlistedRefused = 0;
    qint64 m_keptCharacters = 0;
    QStringList m_unreadSites;
    qint64 m_lastSeq = 0;
    /// Places in `m_refused`, by site and shape.
    QMap<QString, qsizetype> m_background;

    /// The latest of each, by `seq`.
    QMap<qint64, WriteStep> m_steps;
    struct HeldRequest {
        /// Its method and its URL.
        QString line;
        QString headline;
        QString approvedBy;
    };
    QMap<qint64, HeldRequest> m_held;
    struct TimedGrant {
        QString id;
        QString rule;
        QString site;
        QString by;
        qint64 until = 0;
    };
    QMap<qint64, TimedGrant> m_grants;
    qint64 m_lastInput = 0;
};

} // namespace glovebox
