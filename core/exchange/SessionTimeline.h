#pragma once

#include "action/Action.h"
#include "action/Viewport.h"
#include "record/SessionReader.h"

#include <QJsonArray>

namespace glovebox {

/// For a session that does not give its screen's size: every point lies in it, and none is scaled.
inline constexpr Viewport anyViewport{{8192, 8192}, {8192, 8192}};

/// From "1280x800", if a picture may be that large.
std::optional<QSize> recordedSize(const QJsonValue &untrusted);

/// An event with those that belong to it: an action with its verdict, a person's decision and its result.
struct TimelineEntry {
    Event opening;
    /// The first verdict; the rest is the latest of its kind. Each has `seq` 0 if there is none.
    Event verdict;
    Event approval;
    Event decision;
    Event result;
    Event requestBody;
    Event replyBody;
    /// Counts the session's actions from 1, and is 0 for other entries.
    int step = 0;
    /// The hash of the last picture of the whole screen before it.
    QString earlierPicture;

    bool is(EventKind::Known kind) const { return opening.kind == kind; }
    QString fact(const QString &name) const { return opening.facts[name].toString(); }
    QString text(const QString &name) const { return opening.texts.value(name); }

    QString verdictName() const;
    QString rule() const;
    /// The result's status, or "unknown".
    QString status() const;
    bool wasRedacted() const { return opening.facts["redacted"].toBool(); }
    bool wasRefused() const;
    /// Whether it reached the guest, whole or in part.
    bool wasPerformed() const;
    /// One line of someone else's text.
    QString summary() const;

    /// A text that holds a JSON list. Empty if it does not.
    QJsonArray list(const QString &name) const;
    QJsonArray gestures() const { return list("gestures"); }
    QList<QPoint> points() const;
    Result<Action> action(const Viewport &viewport) const;
};

/// A session as the entries that its events form, with the screen at each.
class SessionTimeline {
public:
    static Result<SessionTimeline> read(SessionReader reader);

    const Event &started() const { return m_started; }
    /// With `seq` 0 if the session did not end.
    const Event &ended() const { return m_ended; }
    const std::vector<TimelineEntry> &entries() const { return m_entries; }
    const Span &span() const { return m_span; }
    const Viewport &viewport() const { return m_viewport; }
    bool hasPictures() const { return m_span.frames > 0 || !m_lastPicture.isEmpty(); }
    bool knowsScreen() const { return m_viewport.screen != anyViewport.screen; }

    // Each is a null image if the session has none.
    /// The picture that the agent got.
    Result<QImage> pictureOf(const TimelineEntry &entry);
    /// In a session without frames, the last picture, however old.
    Result<QImage> screenBefore(const TimelineEntry &entry);
    Result<QImage> screenAfter(const TimelineEntry &entry);

    SessionReader &reader() { return m_reader; }

private:
    explicit SessionTimeline(SessionReader reader) : m_reader(std::move(reader)) {}

    void add(const Event &event);

    SessionReader m_reader;
    Event m_started;
    Event m_ended;
    Span m_span;
    Viewport m_viewport = anyViewport;
    std::vector<TimelineEntry> m_entries;
    QHash<qint64, size_t> m_entryBySeq;
    int m_steps = 0;
    QString m_lastPicture;
};

} // namespace glovebox
