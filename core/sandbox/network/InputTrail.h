#pragma once

#include "approval/Approval.h"
#include "base/Clock.h"
#include "gateway/GatewayDelegate.h"

#include <QImage>

#include <deque>

namespace glovebox {

/// What the agent and people have lately done in one sandbox, so that a request can be traced to its cause.
class InputTrail {
public:
    /// A step that can cause a request.
    struct Cause {
        /// Its event in the log.
        qint64 seq = 0;
        /// For a person. It holds no typed text, which may be a password.
        QString words;
        /// The screen just before it. Null unless it aims at a place there.
        QImage frame;
        QList<QPoint> points;
        QJsonObject target;
        /// A click, Enter, a chord or a command, where typing only edits.
        bool submits = false;
        bool isCommand = false;
        QStringList typed;
        /// The questions that its rules put off.
        QList<Decision> deferred;
        /// The yes that it had, and the site that it was given for.
        std::shared_ptr<const Approval> approval;
        Circumstances::Cover cover = Circumstances::Cover::None;
        QString site;
    };

    InputTrail() = default;
    explicit InputTrail(Clock clock) : m_clock(std::move(clock)) {}

    /// Call end() once it is over.
    void begin(Cause cause);
    void end();
    /// For input that causes nothing by itself.
    void touch() { m_lastInput = m_clock(); }
    /// A page may go on, after a request that waited for a person, with another. A poll must not go on so for ever.
    void noteAnswer();
    /// The guest is no longer as the steps left it. What was put off stays so.
    void startOver();

    Provenance provenance() const;
    /// Null if it is too long ago.
    const Cause *find(qint64 seq) const;
    /// The approved or granted step that a request to this host may have come from, or null.
    const Cause *allowedCauseAt(const QString &host) const;
    /// A card has been joined to it, or a write has passed on it.
    void spend(const Cause *allowed);
    /// The first card that a click or key leads to is the agent's wait. Others, the guest could raise at will.
    bool takeClockStop(qint64 seq);

    void noteSent(const QList<Field> &fields);
    /// A request has been let through as the effect of what was put off up to this step.
    void noteDeferredAllowed(qint64 seq);
    void noteDeferredRefused(qint64 seq, const QString &shape);

private:
    bool isFresh(qint64 seq) const;

    Clock m_clock = uptime;
    /// The newest last.
    std::deque<Cause> m_causes;
    int m_running = 0;
    std::optional<Milliseconds> m_lastInput;
    Milliseconds m_lastEnd{0};
    int m_answersSinceStep = 0;
    QStringList m_typed;
    QStringList m_unsent;
    qint64 m_typingStep = 0;
    QList<Decision> m_deferred;
    qint64 m_deferredStep = 0;
    QStringList m_refusedShapes;
    qint64 m_clockStoppedFor = 0;
};

} // namespace glovebox
