#include "replay/Recording.h"

#include "base/Units.h"
#include "record/Pictures.h"
#include "sandboxes/Naming.h"
#include "writes/WriteList.h"

#include <QFileInfo>

namespace glovebox {

namespace {

constexpr int stepsOnAPage = 64;
constexpr qsizetype listedText = 400;

Result<StepRecord> readStep(SessionReader &reader, qint64 seq, qsizetype maxTextLength)
{
    constexpr qint64 maxFollowers = 64;
    StepRecord record;
    GB_LET(record.events, reader.events({.first = seq, .last = seq, .maxTextLength = maxTextLength}));
    if (record.events.empty())
        return badInput("Event %1 is no longer in the file.", seq);
    record.entry = ActionEntry::startedBy(record.events.front().toJson());
    GB_TRY(reader.readEvents({.action = seq, .limit = maxFollowers, .maxTextLength = maxTextLength},
                             [&record](const Event &later) {
                                 record.entry.absorb(later.toJson());
                                 record.events.push_back(later);
                                 return Result<>();
                             }));
    return record;
}

Result<Shot> readShot(SessionReader &reader, Moment moment, QSize standInSize)
{
    GB_LET(Shot shot, reader.screenAt(moment));
    if (!standInSize.isEmpty() && !shot.image.isNull())
        shot.image = shot.image.scaled(standInSize, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    return shot;
}

void addPictures(SessionReader &reader, const ReplayStep &step, QSize standInSize, StepRecord &record)
{
    const auto take = [&record](const Result<QImage> &image) {
        if (!image)
            record.problem = image.error().message;
        return image.value_or(QImage());
    };
    const auto screenAt = [&](Moment moment) {
        return take(readShot(reader, moment, standInSize).map([](const Shot &shot) { return shot.image; }));
    };
    record.before = screenAt(step.decided);
    if (step.end > step.decided)
        record.after = screenAt(step.end);
    QString agentGot;
    QString card;
    for (const Event &event : record.events) {
        if (!event.pictureHash.isEmpty())
            (event.kind == EventKind::Approval ? card : agentGot) = event.pictureHash;
    }
    record.agentGot = agentGot.isEmpty() ? QImage() : take(reader.image(agentGot));
    record.card = card.isEmpty() ? QImage() : take(reader.image(card));
}

Result<std::pair<Span, QJsonObject>> readBeginning(SessionReader &reader)
{
    GB_LET(const Span span, reader.span());
    GB_LET(const auto first,
           reader.events({.last = 1, .kind = EventKind::SessionStarted, .maxTextLength = listedText}));
    return std::pair(span, first.empty() ? QJsonObject() : first.front().toJson());
}

} // namespace

Recording::Recording(QString path)
    : m_path(std::move(path)), m_film(m_path), m_details(m_path), m_lists(m_path), m_writes(m_path)
{
    whenDone(m_lists.run(&readBeginning), this, [this](const Result<std::pair<Span, QJsonObject>> &beginning) {
        if (!beginning) {
            Q_EMIT failed(beginning.error().message);
            return;
        }
        std::tie(m_span, m_start) = *beginning;
        Q_EMIT opened();
        readOutline();
    });
}

Recording::~Recording()
{
    m_isClosing = true;
}

void Recording::readOutline()
{
    const auto read = [this, span = m_span](SessionReader &reader) { return Outline::read(reader, span, m_isClosing); };
    whenDone(m_lists.run(read), this, [this](Result<Outline> outline) {
        if (!outline) {
            Q_EMIT failed(outline.error().message);
            return;
        }
        m_outline = std::move(*outline);
        m_isOutlined = true;
        Q_EMIT outlined();
    });
}

QString Recording::title() const
{
    const QString task = m_start["task"].toString().simplified();
    return visibleText(task.isEmpty() ? QFileInfo(m_path).completeBaseName() : task);
}

QString Recording::particulars() const
{
    const auto field = [this](const char *name) { return elided(m_start[name].toString(), 60); };
    QStringList parts{field("id"), QDateTime::fromMSecsSinceEpoch(m_span.start).toString("yyyy-MM-dd HH:mm")};
    for (const auto &[name, wording] :
         {std::pair("template", tr("%1 template")), std::pair("policy", tr("%1 policy")),
          std::pair("parent", tr("forked from %1")), std::pair("imported_from", tr("imported from %1"))}) {
        if (!field(name).isEmpty())
            parts += namedOnce(wording, field(name));
    }
    parts += field("labels").split('\n');
    parts.removeAll("");
    return visibleText(parts.join(" · "));
}

QSize Recording::standInSize() const
{
    const QString screen = m_start["screen"].toString();
    const QSize size(screen.section('x', 0, 0).toInt(), screen.section('x', 1).toInt());
    return m_span.frames == 0 && checkPictureSize(size.width(), size.height()) ? size : QSize();
}

const ActionEntry *Recording::entry(int step)
{
    if (const QList<ActionEntry> *entries = m_pages.object(step / stepsOnAPage))
        return &entries->at(step % stepsOnAPage);
    readPage(step / stepsOnAPage);
    return nullptr;
}

void Recording::readPage(int page)
{
    // The view asks again for what it still shows, so pages that were scrolled past are never read.
    constexpr qsizetype maxAtOnce = 2;
    if (m_pagesWanted.contains(page) || m_pagesWanted.size() == maxAtOnce)
        return;
    m_pagesWanted += page;
    QList<qint64> seqs;
    for (int step = page * stepsOnAPage; step < std::min(m_outline.size(), (page + 1) * stepsOnAPage); ++step)
        seqs += m_outline.steps[step].seq;
    const auto read = [seqs](SessionReader &reader) -> Result<QList<ActionEntry>> {
        QList<ActionEntry> entries;
        for (const qint64 seq : seqs) {
            GB_LET(const StepRecord record, readStep(reader, seq, listedText));
            entries += record.entry;
        }
        return entries;
    };
    whenDone(m_lists.run(read), this, [this, page](const Result<QList<ActionEntry>> &entries) {
        m_pagesWanted -= page;
        m_pages.insert(page, new QList(entries.value_or(QList<ActionEntry>(stepsOnAPage))));
        if (!entries)
            Q_EMIT failed(entries.error().message);
        Q_EMIT entriesRead();
    });
}

Task<Result<StepRecord>> Recording::record(int step)
{
    return m_details.run(
        [place = m_outline.steps[step], size = standInSize(), isFilmed = m_span.frames > 0](SessionReader &reader) {
            Result<StepRecord> record = readStep(reader, place.seq, MiB);
            if (record) {
                record->isFilmed = isFilmed;
                addPictures(reader, place, size, *record);
            }
            return record;
        });
}

Task<Result<WriteList>> Recording::writes()
{
    return m_writes.run([this](SessionReader &reader) { return WriteList::read(reader, m_isClosing); });
}

Task<Result<Shot>> Recording::shotAt(Moment moment)
{
    return m_film.run([moment, size = standInSize()](SessionReader &reader) { return readShot(reader, moment, size); });
}

Task<Result<qint64>> Recording::stepSeqOf(qint64 seq)
{
    return m_details.run([seq](SessionReader &reader) {
        return reader.event(seq).map([](const Event &event) { return event.action == 0 ? event.seq : event.action; });
    });
}

} // namespace glovebox
