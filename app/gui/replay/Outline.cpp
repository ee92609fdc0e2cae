#include "replay/Outline.h"

#include "activity/ActionEntry.h"
#include "record/EventKind.h"

#include <QJsonArray>

namespace glovebox {

namespace {

Lane laneOf(const Event &event)
{
    static const QStringList transfers{"clipboard", "files", "file_transfer"};
    static const QList<EventKind> actions{EventKind::Action, EventKind::Exec, EventKind::Rejected, EventKind::Claim,
                                          EventKind::Warning};
    static const QList<EventKind> decisions{
        EventKind::Control,        EventKind::Grant,         EventKind::GrantRevoked,
        EventKind::NetworkRevoked, EventKind::PolicyChanged, EventKind::Checkpoint,
        EventKind::Rewind,         EventKind::Reset,         EventKind::Fork};
    if (transfers.contains(event.facts["type"].toString()))
        return Lane::Transfers;
    if (event.kind == EventKind::GuestReport)
        return Lane::GuestReports;
    if (decisions.contains(event.kind))
        return Lane::Decisions;
    if (event.kind.isAboutNetwork())
        return Lane::Network;
    return actions.contains(event.kind) ? Lane::Actions : Lane::None;
}

quint32 signatureOf(const ActionEntry &entry, const QString &aim)
{
    // The seed keeps a file from being made to pass for another.
    return 1U | static_cast<quint32>(qHashMulti(QHashSeed::globalSeed(), aim, entry.event["type"].toString(),
                                                entry.event["text"].toString(), entry.verdictCell().text,
                                                entry.outcomeCell().text));
}

void describe(ReplayStep &step, const ActionEntry &entry)
{
    const Tone verdict = entry.verdictCell().tone;
    if (EventKind::of(entry.event) == EventKind::Action) {
        const QString label = entry.event["label"].toString();
        step.byPlace = signatureOf(entry, entry.event["summary"].toString());
        step.byLabel = label.isEmpty() ? 0 : signatureOf(entry, label);
    }
    step.tone = entry.standsOut();
    step.decision = entry.verdict["verdict"] == "ask" || verdict == Tone::Danger ? verdict : Tone::Plain;
}

std::vector<Outline::Stretch> idleStretches(const std::vector<ReplayStep> &steps, const Span &span)
{
    constexpr Moment aftermath = 1500;
    constexpr Moment leadIn = 500;
    constexpr Moment shortest = 1000;
    std::vector<Moment> beats{span.start, span.end};
    for (const ReplayStep &step : steps) {
        // Browsers talk by themselves all the time.
        if (step.isIn(Lane::Actions) || step.isIn(Lane::Decisions) || step.isIn(Lane::Transfers))
            beats.insert(beats.end(), {step.moment, step.decided, step.end});
    }
    std::ranges::sort(beats);
    std::vector<Outline::Stretch> idle;
    for (size_t i = 1; i < beats.size(); ++i) {
        if (beats[i] - beats[i - 1] >= aftermath + shortest + leadIn)
            idle.push_back({beats[i - 1] + aftermath, beats[i] - leadIn});
    }
    return idle;
}

void addLinks(Outline &outline, const Event &latest)
{
    constexpr size_t maxLinks = 2000;
    for (const QJsonValue source : latest.facts["sources"].toArray()) {
        if (const int origin = outline.stepOf(source.toInteger()); origin >= 0 && outline.links.size() < maxLinks)
            outline.links.push_back({origin, outline.size() - 1});
    }
}

} // namespace

Result<Outline> Outline::read(SessionReader &reader, const Span &span, const std::atomic_bool &stop)
{
    constexpr qsizetype maxOpen = 2000;
    constexpr size_t maxSteps = 2'000'000;
    Outline outline;
    // Rows that may yet get a verdict or a result.
    QMap<qint64, ActionEntry> open;
    Moment now = span.start;
    GB_TRY(reader.readEvents({.last = span.events, .maxTextLength = 4000}, [&](const Event &event) -> Result<> {
        if (stop)
            return failure(ErrorKind::Cancelled, "The replay was closed.");
        if (outline.steps.size() == maxSteps)
            return badInput("The session has more than %1 steps, which is too many to list.", maxSteps);
        if (event.kind == EventKind::CdpCommand)
            return {};
        now = std::clamp(event.moment(), now, span.end);
        const QJsonObject json = event.toJson();
        if (event.action == 0 || ActionEntry::startsRow(json)) {
            outline.steps.push_back({event.seq, now, now, now, 0, 0, laneOf(event)});
            describe(outline.steps.back(), open[event.seq] = ActionEntry::startedBy(json));
            addLinks(outline, event);
            if (open.size() > maxOpen)
                open.erase(open.constBegin());
        } else if (const auto entry = open.find(event.action); entry != open.end() && entry->absorb(json)) {
            ReplayStep &step = outline.steps[outline.stepOf(event.action)];
            describe(step, *entry);
            step.end = now;
            if (event.kind == EventKind::Decision)
                step.decided = now;
            if (!entry->result.isEmpty())
                open.erase(entry);
        }
        return {};
    }));
    outline.idle = idleStretches(outline.steps, span);
    return outline;
}

int Outline::stepAt(Moment moment) const
{
    return static_cast<int>(std::ranges::upper_bound(steps, moment, {}, &ReplayStep::moment) - steps.begin()) - 1;
}

int Outline::stepOf(qint64 seq) const
{
    return static_cast<int>(std::ranges::upper_bound(steps, seq, {}, &ReplayStep::seq) - steps.begin()) - 1;
}

std::optional<Moment> Outline::firstLookAfter(int step) const
{
    const Moment over = steps[step].end;
    const auto look =
        std::ranges::find_if(steps, [over](const ReplayStep &other) { return other.isAction() && other.end >= over; });
    if (look == steps.end())
        return std::nullopt;
    return look->moment > over ? look->moment : look->end;
}

Moment Outline::pastIdle(Moment moment) const
{
    const auto stretch = std::ranges::upper_bound(idle, moment, {}, &Stretch::to);
    return stretch != idle.end() && stretch->from <= moment ? stretch->to : moment;
}

QString clockTime(qint64 milliseconds, bool withTenths)
{
    const qint64 seconds = milliseconds / 1000;
    const auto padded = [](qint64 number) { return QString::number(number).rightJustified(2, '0'); };
    const QString minutes = seconds < 3600 ? QString::number(seconds / 60)
                                           : QString::number(seconds / 3600) + ':' + padded(seconds / 60 % 60);
    return minutes + ':' + padded(seconds % 60) + (withTenths ? '.' + QString::number(milliseconds / 100 % 10) : "");
}

} // namespace glovebox
