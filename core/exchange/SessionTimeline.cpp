#include "exchange/SessionTimeline.h"

#include "action/Gestures.h"
#include "base/Json.h"
#include "base/Units.h"
#include "record/Pictures.h"

namespace glovebox {

std::optional<QSize> recordedSize(const QJsonValue &untrusted)
{
    const QSize size = parseDimensions(untrusted.toString()).value_or(QSize());
    return checkPictureSize(size.width(), size.height()) ? std::optional(size) : std::nullopt;
}

QString TimelineEntry::verdictName() const
{
    return (is(EventKind::Network) ? opening : verdict).facts["verdict"].toString();
}

QString TimelineEntry::rule() const
{
    return (verdict.seq == 0 ? opening : verdict).facts["rule"].toString();
}

QString TimelineEntry::status() const
{
    return result.facts["status"].toString("unknown");
}

bool TimelineEntry::wasRefused() const
{
    const QString answer = decision.facts["state"].toString();
    return verdictName() == "deny" || status() == "refused" || answer == "denied" || answer == "expired";
}

bool TimelineEntry::wasPerformed() const
{
    const bool wasCleared = verdictName() != "ask" || decision.facts["state"] == "approved";
    return !wasRefused() && (status() == "done" || (status() == "failed" && wasCleared));
}

QString TimelineEntry::summary() const
{
    if (const QString label = text("label"); !label.isEmpty() && fact("type") == "click")
        return visibleText(elided(text("summary"), 200)) + " on " + inQuotes(label);
    for (const char *name : {"summary", "command", "message", "text", "note"}) {
        if (const QString line = text(name); !line.isEmpty())
            return elided(line, 300).replace('\n', ' ');
    }
    return (opening.kind.name() + ' ' + fact("state")).trimmed();
}

QJsonArray TimelineEntry::list(const QString &name) const
{
    return parseJson(text(name).toUtf8()).value_or(QJsonValue()).toArray();
}

QList<QPoint> TimelineEntry::points() const
{
    QList<QPoint> points;
    for (const QJsonValue pair : opening.facts["points"].toArray()) {
        if (const QPoint point(pair[0].toInt(), pair[1].toInt()); QRect({}, anyViewport.screen).contains(point))
            points += point;
    }
    return points;
}

Result<Action> TimelineEntry::action(const Viewport &viewport) const
{
    if (const QString why = text("unread"); !why.isEmpty())
        return badInput("It was imported as text. %1", visibleText(elided(why, 300)));
    const QJsonArray recorded = gestures();
    if (recorded.isEmpty())
        return badInput("The log does not hold its gestures.");
    return actionFromGestures(recorded, {viewport.screen, viewport.screen});
}

Result<SessionTimeline> SessionTimeline::read(SessionReader reader)
{
    constexpr qint64 maxEvents = 500'000;
    constexpr qint64 maxCharacters = 512 * MiB;
    SessionTimeline timeline(std::move(reader));
    GB_LET(timeline.m_span, timeline.m_reader.span());
    if (timeline.m_span.events > maxEvents)
        return badInput("The session has more than %1 events, which only a session file or JSON Lines can hold.",
                        maxEvents);
    qint64 characters = 0;
    GB_TRY(timeline.m_reader.readEvents({}, [&](const Event &event) -> Result<> {
        for (const QString &text : event.texts)
            characters += text.size();
        if (characters > maxCharacters)
            return badInput("The session has more than %1 of text, which only a session file or JSON Lines can hold.",
                            describeSize(maxCharacters));
        timeline.add(event);
        return {};
    }));
    const QJsonObject &facts = timeline.m_started.facts;
    const QSize screen = recordedSize(facts["screen"]).value_or(anyViewport.screen);
    timeline.m_viewport = {screen, recordedSize(facts["picture_size"]).value_or(screen)};
    return timeline;
}

void SessionTimeline::add(const Event &event)
{
    static const QList<std::pair<EventKind, Event TimelineEntry::*>> parts{
        {EventKind::Verdict, &TimelineEntry::verdict},      {EventKind::Approval, &TimelineEntry::approval},
        {EventKind::Decision, &TimelineEntry::decision},    {EventKind::Result, &TimelineEntry::result},
        {EventKind::NetworkResult, &TimelineEntry::result}, {EventKind::NetworkBody, &TimelineEntry::replyBody}};
    const auto place = std::ranges::find_if(parts, [&event](const auto &one) { return one.first == event.kind; });
    if (event.kind == EventKind::CdpCommand)
        return;
    if (event.kind == EventKind::SessionStarted && m_started.seq == 0)
        m_started = event;
    if (event.kind == EventKind::SessionEnded)
        m_ended = event;
    if (place != parts.end() && m_entryBySeq.contains(event.action)) {
        TimelineEntry &entry = m_entries[m_entryBySeq[event.action]];
        Event &part = event.facts["direction"] == "request" ? entry.requestBody : entry.*place->second;
        if (event.kind != EventKind::Verdict || part.seq == 0)
            part = event;
        if (!event.pictureHash.isEmpty() && entry.fact("type") != "zoom")
            m_lastPicture = event.pictureHash;
        return;
    }
    m_entryBySeq[event.seq] = m_entries.size();
    m_entries.push_back(
        {.opening = event, .step = event.kind == EventKind::Action ? ++m_steps : 0, .earlierPicture = m_lastPicture});
    if (!event.pictureHash.isEmpty())
        m_lastPicture = event.pictureHash;
}

Result<QImage> SessionTimeline::pictureOf(const TimelineEntry &entry)
{
    const QString hash = entry.result.pictureHash.isEmpty() ? entry.opening.pictureHash : entry.result.pictureHash;
    return hash.isEmpty() ? QImage() : m_reader.image(hash);
}

Result<QImage> SessionTimeline::screenBefore(const TimelineEntry &entry)
{
    if (m_span.frames == 0)
        return entry.earlierPicture.isEmpty() ? QImage() : m_reader.image(entry.earlierPicture);
    GB_LET(const Shot shot, m_reader.screenAt(entry.opening.moment()));
    return shot.image;
}

Result<QImage> SessionTimeline::screenAfter(const TimelineEntry &entry)
{
    GB_LET(QImage picture, entry.fact("type") == "zoom" ? QImage() : pictureOf(entry));
    if (!picture.isNull() || m_span.frames == 0)
        return picture;
    GB_LET(const Shot shot, m_reader.screenAt((entry.result.seq == 0 ? entry.opening : entry.result).moment()));
    return shot.image;
}

} // namespace glovebox
