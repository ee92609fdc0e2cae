#include "exchange/Trajectory.h"

#include "action/Description.h"
#include "base/Json.h"
#include "base/Version.h"
#include "screen/Picture.h"

#include <algorithm>

namespace glovebox {

namespace {

// A picture counts each time that it is named: a small file can name a large one without end.
constexpr qint64 maxBundledBytes = 4 * GiB;
constexpr qint64 maxBundledPixels = 8'000'000'000;
constexpr qsizetype maxPictureUses = 2 * maxTrajectorySteps;

QString importedText(const QString &text)
{
    return elided(text, 256 * KiB);
}

QString choiceIn(const QJsonObject &fate, const QString &key, const QStringList &choices)
{
    return choices.contains(fate[key].toString()) ? fate[key].toString() : QString();
}

/// The action, and what belongs to it.
std::vector<Event> eventsOfAction(const Trajectory::Step &step, const QString &format)
{
    Event action{.kind = EventKind::Action,
                 .facts = {{"type", step.type}, {"dialect", format}},
                 .texts = {{"call_id", elided(step.callId, KiB)}, {"claim", importedText(step.words)}}};
    if (step.action.gestures.empty()) {
        action.texts["summary"] = visibleText(elided(step.source.simplified(), 200));
        action.texts["text"] = importedText(step.source);
        action.texts["unread"] = step.unread;
    } else {
        const Description description = describe(step.action, {});
        action.facts["type"] = description.type;
        action.facts["points"] = toJsonPoints(description.points);
        action.texts["summary"] = description.summary;
        action.texts["text"] = description.text.raw();
        action.texts["gestures"] = toJson(description.gestures);
    }
    std::vector<Event> events{action};
    if (const QString verdict = choiceIn(step.fate, "verdict", {"allow", "ask", "deny"}); !verdict.isEmpty())
        events.push_back(
            {EventKind::Verdict, {{"verdict", verdict}, {"rule", elided(step.fate["rule"].toString(), 200)}}});
    if (const QString state = choiceIn(step.fate, "decision", {"approved", "denied", "expired", "cancelled"});
        !state.isEmpty())
        events.push_back({EventKind::Decision, {{"state", state}}});
    const QString status = choiceIn(step.fate, "status", {"refused", "failed", "cancelled", "bad_input", "unknown"});
    if (status != "unknown")
        events.push_back({EventKind::Result,
                          {{"status", status.isEmpty() ? "done" : status}},
                          {{"text", importedText(step.output)}}});
    return events;
}

/// Gives every gesture its point, so that the log can be read from any step.
QPoint settlePoints(Action &action, QPoint pointer)
{
    const auto settle = [&pointer](auto &one) {
        if constexpr (requires { one.at; }) {
            one.at = pointer = one.at.value_or(pointer);
        } else if constexpr (requires { one.through; }) {
            one.from = one.from.value_or(pointer);
            pointer = one.through.last();
        } else if constexpr (requires { one.to; }) {
            pointer = one.to;
        }
    };
    for (Gesture &one : action.gestures)
        std::visit(settle, one);
    return pointer;
}

} // namespace

Trajectory::Trajectory(QString format, const QString &folder, bool withPictures)
    : m_format(std::move(format)), m_bundle(folder), m_withPictures(withPictures)
{
}

Result<QString> Trajectory::usePicture(const QString &untrustedPath)
{
    if (untrustedPath.isEmpty() || !m_withPictures)
        return QString();
    if (++m_pictureUses > maxPictureUses)
        return badInput("It names more than %1 pictures. --no-pictures imports the rest.", maxPictureUses);
    const auto picture = m_bundle.picture(untrustedPath);
    if (!picture && picture.error().kind == ErrorKind::NotFound) {
        note("picture", "A picture is left out: " + picture.error().message);
        return QString();
    }
    if (!picture)
        return badInput("%1 --no-pictures imports the rest.", picture.error().message);
    m_pictureBytes += picture->bytes.size();
    m_pixels += qint64(picture->size.width()) * picture->size.height();
    if (m_pictureBytes > maxBundledBytes || m_pixels > maxBundledPixels) {
        return badInput("The pictures come to more than %1, or %2 million pixels. --no-pictures imports the rest.",
                        describeSize(maxBundledBytes), maxBundledPixels / 1'000'000);
    }
    if (viewport.screen.isEmpty())
        viewport = {picture->size, picture->size};
    return untrustedPath;
}

Result<> Trajectory::add(Step step)
{
    if (std::ssize(m_steps) >= maxTrajectorySteps)
        return badInput("A trajectory has at most %1 steps.", maxTrajectorySteps);
    // One short line can repeat a key a thousand times.
    constexpr size_t maxGestures = 200'000;
    m_gestures += step.action.gestures.size();
    if (m_gestures > maxGestures)
        return badInput("A trajectory has at most %1 clicks, keys and other gestures.", maxGestures);
    if (!step.unread.isEmpty())
        note("unread", "An action is kept as text, and cannot be judged or run again: " + step.unread);
    m_pointer = settlePoints(step.action, m_pointer);
    m_steps.push_back(std::move(step));
    return {};
}

void Trajectory::note(const QString &topic, const QString &sentence)
{
    auto &[first, count] = m_notes[topic];
    if (count++ == 0)
        first = sentence;
}

QStringList Trajectory::notes() const
{
    QStringList lines;
    for (const auto &[first, count] : m_notes)
        lines += count == 1 ? first : formatted("%1 (And %2 more.)", first, count - 1);
    return lines;
}

Result<QByteArray> Trajectory::pngOf(const QString &picture, QCache<QString, QByteArray> &known) const
{
    if (picture.isEmpty())
        return QByteArray();
    if (const QByteArray *png = known.object(picture))
        return *png;
    const auto image = m_bundle.picture(picture).and_then(&BundledPicture::decode);
    if (!image)
        return within(inQuotes(picture), image.error());
    QByteArray png = encodePng(*image, image->rect(), image->size());
    known.insert(picture, new QByteArray(png), png.size());
    return png;
}

Result<> Trajectory::write(SessionWriter &writer, const QString &id) const
{
    const auto firstTimed = std::ranges::find_if(m_steps, [](const Step &step) { return step.time.isValid(); });
    QDateTime now = firstTimed == m_steps.end() ? QDateTime::currentDateTimeUtc() : firstTimed->time.toUTC();
    now = now.addSecs(m_steps.begin() - firstTimed);
    const auto appendNow = [&](Event event) {
        event.time = now.toString(Qt::ISODateWithMs);
        return writer.append(std::move(event));
    };

    Event started{.kind = EventKind::SessionStarted,
                  .facts = {{"id", id}, {"imported_from", m_format}, {"version", productVersion()}},
                  .texts = {{"task", importedText(task)}, {"labels", labels.join('\n')}}};
    if (!viewport.screen.isEmpty()) {
        started.facts["screen"] = describeDimensions(viewport.screen);
        started.facts["picture_size"] = describeDimensions(viewport.picture);
    }
    GB_TRY(appendNow(started));
    QCache<QString, QByteArray> knownPictures(64 * MiB);
    for (const Step &step : m_steps) {
        // Time never runs backwards in a session, and a step without one comes a second after the last.
        now = step.time.isValid() ? std::max(now, step.time.toUTC()) : now.addSecs(&step == m_steps.data() ? 0 : 1);
        std::vector<Event> events = step.subject.isEmpty()
                                        ? eventsOfAction(step, m_format)
                                        : std::vector<Event>{{EventKind::Claim,
                                                              {{"subject", step.subject}, {"speaker", step.speaker}},
                                                              {{"text", importedText(step.words)}}}};
        GB_LET(events.back().png, pngOf(step.picture, knownPictures));
        GB_LET(const qint64 seq, appendNow(events.front()));
        now = now.addMSecs(1);
        for (size_t index = 1; index < events.size(); ++index) {
            events[index].action = seq;
            GB_TRY(appendNow(events[index]));
        }
        now = now.addMSecs(1);
    }
    GB_TRY(appendNow({EventKind::SessionEnded, {{"reason", "imported"}}, {{"message", notes().join('\n')}}}));
    return {};
}

} // namespace glovebox
