#include "record/Redaction.h"

#include "base/Clock.h"
#include "record/EventRedactor.h"
#include "record/KeyFrames.h"
#include "record/Pictures.h"
#include "record/SecretSpotter.h"
#include "record/SessionWriter.h"
#include "record/StateFiles.h"
#include "record/Verification.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QTransform>

#include <map>
#include <set>

namespace glovebox {

namespace {

QImage withPlacesCovered(QImage image, const QList<QRect> &places)
{
    constexpr QRgb cover = 0xff303030;
    for (const QRect &place : places) {
        const QRect area = place & image.rect();
        for (int y = area.top(); y <= area.bottom(); ++y)
            std::fill_n(reinterpret_cast<QRgb *>(image.scanLine(y)) + area.x(), area.width(), cover);
    }
    return image;
}

/// The copy is a new file, so no page of the original can linger in it.
class RedactedCopy {
public:
    RedactedCopy(SessionReader reader, SessionWriter writer, Redaction redaction, EventRedactor events)
        : m_reader(std::move(reader)),
          m_writer(std::move(writer)),
          m_redaction(std::move(redaction)),
          m_events(std::move(events))
    {
    }

    Result<Redacted> write(const Verification &original)
    {
        GB_LET(m_span, m_reader.span());
        if (!m_redaction.texts.isEmpty())
            GB_TRY(spotSecrets());
        GB_TRY(m_reader.readEvents({.last = m_span.events}, [this](const Event &event) { return copyEvent(event); }));
        for (const SecretText &secret : m_events.secrets()) {
            if (!m_events.found().contains(secret.text()) && !m_spotter->found().contains(secret.text())) {
                return failure("%1 was found neither in the events nor on the screen, so no copy was made. If it is on "
                               "the screen, use --region.",
                               inQuotes(secret.text()));
            }
        }
        if (m_span.frames > 0)
            GB_TRY(copyFrames());
        GB_TRY(m_writer.append(notice(original)));
        if (m_spotter)
            GB_TRY(m_spotter->status());
        GB_TRY(m_writer.close());
        return m_redacted;
    }

private:
    bool isRemoved(Moment moment) const
    {
        return std::ranges::any_of(m_redaction.stretches, [=](const Stretch &one) { return one.contains(moment); });
    }

    Result<> spotSecrets()
    {
        GB_LET(m_spotter, SecretSpotter::create(m_events.secrets()));
        for (Moment last = 0; last < m_span.end;) {
            GB_LET(const auto still, nextStill(m_reader, last));
            if (!still)
                break;
            GB_LET(const Shot shot, m_reader.screenAt(still->since));
            GB_LET(const Shot previous, m_reader.timesOfScreenAt(last));
            const bool whileTyping = std::ranges::any_of(m_events.typing(), [&](const Stretch &typing) {
                return still->since > typing.from && previous.until <= typing.to;
            });
            last = still->since;
            m_secretPlaces[last] = m_spotter->follow(shot.image, whileTyping);
        }
        return {};
    }

    /// In the pixels of the screen.
    QList<QRect> placesAt(Moment moment) const
    {
        const auto next = m_secretPlaces.upper_bound(moment);
        return m_redaction.regions + (next == m_secretPlaces.begin() ? QList<QRect>() : std::prev(next)->second);
    }

    Result<> copyEvent(Event event)
    {
        if (event.kind == EventKind::SessionStarted) {
            const QStringList sides = event.facts["screen"].toString().split('x');
            m_statedScreen = {sides.value(0).toInt(), sides.value(1).toInt()};
        }
        if (event.kind == EventKind::Action && event.facts["type"] == "zoom")
            m_zooms += event.seq;
        if (!event.pictureHash.isEmpty())
            GB_TRY(copyPicture(event));
        // The reader adds it.
        event.facts.remove("outcome");
        event.texts.remove("sealed");
        m_redacted.events += m_events.apply(event) ? 1 : 0;
        GB_LET(const qint64 seq, m_writer.append(event));
        if (seq != event.seq)
            return badInput("Event %1 is missing from the original.", seq);
        return {};
    }

    Result<> copyPicture(Event &event)
    {
        GB_LET(const QImage image, m_reader.image(event.pictureHash));
        GB_LET(const Shot shot, m_span.frames > 0 ? m_reader.screenAt(event.moment()) : Result<Shot>());
        const QSize screen = !shot.image.isNull()       ? shot.image.size()
                             : m_statedScreen.isEmpty() ? image.size()
                                                        : m_statedScreen;
        QList<QRect> places;
        // The picture was taken a little before its event was written.
        constexpr Moment age = 500;
        // A request's card repeats that of the click before it, whose screen may be long gone.
        const Moment taken = event.kind == EventKind::Approval
                                 ? m_cards.try_emplace(event.pictureHash, event.moment()).first->second
                                 : event.moment();
        QList<QRect> onScreen = placesAt(event.moment());
        if (taken != event.moment())
            onScreen += placesAt(taken) + placesAt(taken - age);
        if (m_span.frames > 0 && image != shot.image)
            onScreen += placesAt(event.moment() - age);
        for (const QRect &place : std::as_const(onScreen)) {
            const auto scale =
                QTransform::fromScale(double(image.width()) / screen.width(), double(image.height()) / screen.height());
            const int blur = image.size() == screen ? 0 : 2;
            places += scale.mapRect(place).adjusted(-blur, -blur, blur, blur);
            // Without frames, secrets were spotted in the pictures themselves.
            if (m_span.frames == 0 && !m_redaction.regions.contains(place))
                places.last() = place;
        }
        const bool isUnplaceable =
            event.kind == EventKind::Result && m_zooms.contains(event.action) && !places.isEmpty();
        if (m_spotter)
            places += (image == shot.image ? QList<QRect>() : m_spotter->read(image)) + m_spotter->recognise(image);

        const bool isDropped = isUnplaceable || isRemoved(event.moment()) || isRemoved(taken);
        if (isRemoved(taken))
            event.texts.remove("card");
        if (!isDropped && places.isEmpty()) {
            GB_LET(event.png, m_reader.picture(event.pictureHash));
            return {};
        }
        ++m_redacted.pictures;
        event.facts["redacted"] = true;
        if (!isDropped)
            event.png = pngOfScreen(withPlacesCovered(image, places));
        return {};
    }

    /// Where texts are removed, only the frames that were read can be kept.
    Result<> copyFrames()
    {
        std::set<Moment> edges;
        for (const Stretch &stretch : std::as_const(m_redaction.stretches))
            edges.insert({stretch.from, stretch.to + 1});
        Moment shown = 0;
        for (Moment moment = 0;;) {
            GB_LET(const Shot times, m_reader.timesOfScreenAt(moment));
            const auto nextRead = m_secretPlaces.upper_bound(moment);
            const std::optional<Moment> change = !m_spotter                         ? times.until
                                                 : nextRead == m_secretPlaces.end() ? std::optional<Moment>()
                                                                                    : nextRead->first;
            const auto edge = edges.upper_bound(moment);
            moment = std::min(change.value_or(m_span.end + 1), edge == edges.end() ? m_span.end + 1 : *edge);
            if (moment > m_span.end)
                return {};
            shown = moment == change ? moment : shown;
            // A frame that ended inside a stretch must not come back after it, in place of one that was not read.
            GB_LET(const Shot kept, m_reader.timesOfScreenAt(shown));
            const bool isHidden = isRemoved(moment) || (isRemoved(shown) && kept.until && *kept.until <= moment);
            GB_LET(const Shot shot, isHidden ? Result<Shot>() : m_reader.screenAt(shown));
            const QList<QRect> places =
                placesAt(shown) + (m_spotter ? m_spotter->recognise(shot.image) : QList<QRect>());
            m_redacted.frames += moment == change && (isRemoved(moment) || !places.isEmpty()) ? 1 : 0;
            const QImage covered = withPlacesCovered(shot.image, places);
            GB_TRY(m_writer.appendScreen(moment, covered));
            if (!covered.isNull())
                GB_TRY(m_writer.replaceWithLastFrame(pngOfScreen(covered)));
        }
    }

    /// The original's hash of events rests on salts that the copy lacks, so it confirms no guess. That of frames would.
    Event notice(const Verification &original) const
    {
        QJsonArray regions;
        for (const QRect &region : m_redaction.regions)
            regions.append(QJsonArray{region.x(), region.y(), region.width(), region.height()});
        QJsonArray stretches;
        for (const Stretch &stretch : m_redaction.stretches)
            stretches.append(QJsonArray{timestampOf(stretch.from), timestampOf(stretch.to)});
        return {.kind = EventKind::Redacted,
                .facts = {{"at", timestampNow()},
                          {"phrases", m_redaction.texts.size()},
                          {"regions", regions},
                          {"stretches", stretches},
                          {"events", m_redacted.events},
                          {"pictures", m_redacted.pictures},
                          {"frames", m_redacted.frames},
                          {"original_state", original.stateName()},
                          {"original_signer", original.head.signer},
                          {"original_hash", original.head.hash}},
                .texts = {{"summary", formatted("Parts of %1 events, %2 pictures and %3 frames were removed.",
                                                m_redacted.events, m_redacted.pictures, m_redacted.frames)}},
                .time = timestampOf(m_span.end)};
    }

    SessionReader m_reader;
    SessionWriter m_writer;
    Redaction m_redaction;
    EventRedactor m_events;
    Span m_span;
    QSize m_statedScreen;
    QSet<qint64> m_zooms;
    /// When each picture was first on a card.
    std::map<QString, Moment> m_cards;
    std::optional<SecretSpotter> m_spotter;
    /// By the moment of each screen that was read.
    std::map<Moment, QList<QRect>> m_secretPlaces;
    Redacted m_redacted;
};

} // namespace

Result<Redacted> redactSession(const QString &session, const QString &destination, const Redaction &redaction,
                               const SigningKey &key)
{
    constexpr qsizetype maxTextLength = 200;
    for (const QString &text : redaction.texts) {
        if (text.trimmed().size() < 2 || text.size() > maxTextLength)
            return badInput("A text to remove has 2 to %1 characters. Give a longer one in parts.", maxTextLength);
    }
    if (QFileInfo(destination).canonicalFilePath() == QFileInfo(session).canonicalFilePath())
        return badInput("%1 is the session itself. Redaction makes a copy: name another file.",
                        visibleText(destination));
    // Signing a copy of an altered session would make it look sound.
    GB_LET(const Verification original, verifySession(session));
    if (original.state == Verification::State::Altered)
        return failure("%1 does not verify. %2", visibleText(session), original.problems.first());
    GB_LET(SessionReader reader, SessionReader::open(session));
    GB_LET(EventRedactor events, EventRedactor::prepare(reader, redaction));
    const DraftFile draft(destination);
    GB_TRY(draft.create());
    GB_LET(SessionWriter writer, SessionWriter::create(draft.path(), key));
    GB_LET(const Redacted redacted,
           RedactedCopy(std::move(reader), std::move(writer), redaction, std::move(events)).write(original));
    GB_TRY(draft.putInPlace());
    return redacted;
}

} // namespace glovebox
