#include "Rerun.h"

#include "Command.h"
#include "Output.h"
#include "base/Clock.h"
#include "base/Files.h"
#include "base/Json.h"
#include "exchange/ScreenDifference.h"
#include "record/Pictures.h"
#include "screen/Picture.h"

#include <QPainter>

namespace glovebox {

namespace {

QString describePlaces(const QJsonArray &places)
{
    const QJsonValue first = places.at(0);
    return formatted("%1x%2 pixels at (%3, %4)%5", first[2].toInt(), first[3].toInt(), first[0].toInt(),
                     first[1].toInt(), places.size() > 1 ? ", and elsewhere" : "");
}

Result<> saveWithPlaces(const QImage &screen, QSize size, const QList<QRect> &places, const QString &path)
{
    QImage marked = screen.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    QPainter painter(&marked);
    painter.setPen(QPen(QColor(0xe5257e), 2));
    for (const QRect &place : places)
        painter.drawRect(place.adjusted(-3, -3, 3, 3));
    painter.end();
    return writeFile(path, encodePng(marked, marked.rect(), size));
}

} // namespace

Rerun::Rerun(std::shared_ptr<RpcClient> engine, QString sandbox, SessionTimeline *timeline, RerunOptions options)
    : m_engine(std::move(engine)), m_sandbox(std::move(sandbox)), m_timeline(timeline), m_options(std::move(options))
{
}

Task<Result<int>> Rerun::run()
{
    const std::vector<RerunStep> steps = planRerun(*m_timeline, m_options.withOperatorCommands, m_options.keys);
    QJsonObject start{{"step", 0}, {"seq", 1}, {"summary", "The start"}, {"status", "done"}};
    GB_CO_LET(const QImage first, m_timeline->screenBefore(*steps.at(0).entry));
    GB_CO_TRY(co_await compare(first, m_options.timeout, &start));
    print(start);

    for (size_t index = 0; index < steps.size() && (!m_options.stopsAtDifference || m_firstDifference.isEmpty());
         ++index) {
        const TimelineEntry &entry = *steps[index].entry;
        const TimelineEntry *next = index + 1 < steps.size() ? steps[index + 1].entry : nullptr;
        GB_CO_LET(QJsonObject line, co_await perform(steps[index]));
        line["seq"] = entry.opening.seq;
        line["summary"] = entry.summary();
        if (entry.step > 0)
            line["step"] = entry.step;
        const QString status = line.value("status").toString();
        // What follows was chosen in the belief that this step had happened.
        if (status != "done" && status != "skipped" && status != entry.status()) {
            print(line);
            printConclusion(status);
            co_return status == "refused" ? ExitRefused : ExitFailed;
        }
        ++(status == "skipped" ? m_skipped : m_performed);

        // Once the screens have parted they seldom meet again, so the wait is only as long as it was then.
        const Milliseconds pause(next && entry.result.seq != 0 ? next->opening.moment() - entry.result.moment() : 0);
        const Milliseconds pauseThen = std::clamp(pause, 0ms, m_options.timeout);
        GB_CO_LET(const QImage recorded, recordedScreenAfter(entry, next));
        if (recorded.isNull())
            co_await sleepFor(pauseThen);
        GB_CO_TRY(co_await compare(recorded, m_firstDifference.isEmpty() ? m_options.timeout : pauseThen, &line));
        print(line);
    }
    printConclusion({});
    co_return m_firstDifference.isEmpty() ? ExitDone : ExitFailed;
}

Task<Result<QJsonObject>> Rerun::perform(RerunStep step)
{
    QJsonObject outcome{{"status", "done"}};
    if (!step.method.isEmpty()) {
        step.params["id"] = m_sandbox;
        GB_CO_TRY(co_await m_engine->call(step.method, step.params));
    }
    // After a rewind, the engine takes no input from a caller that has not looked.
    if (step.entry->is(EventKind::Rewind) || step.entry->is(EventKind::Reset))
        step.actions = {QJsonArray{QJsonObject{{"type", "screenshot"}}}};
    const auto onHeld = [](const Message &update) { printNote(update.json["message"].toString()); };
    for (size_t index = 0; index < step.actions.size() && outcome.value("status") == "done"; ++index) {
        const QJsonObject params{{"id", m_sandbox}, {"confirm", step.needsConfirmation && index == 0}};
        const auto answer = co_await m_engine->call("sandbox.perform", params,
                                                    {.blob = toJson(step.actions[index]), .onUpdate = onHeld});
        // A point that lies off a smaller screen.
        if (!answer && answer.error().kind == ErrorKind::BadInput)
            co_return QJsonObject{{"status", "bad_input"}, {"message", answer.error().message}};
        GB_CO_LET(const Message answered, Result<Message>(answer));
        outcome = answered.json;
    }
    if (outcome.value("status") != "done")
        co_return outcome;
    co_return step.skipped.isEmpty() ? QJsonObject{{"status", "done"}}
                                     : QJsonObject{{"status", "skipped"}, {"message", step.skipped}};
}

Result<QImage> Rerun::recordedScreenAfter(const TimelineEntry &entry, const TimelineEntry *next)
{
    // The screen on which the next step was taken is the one that matters, and the likeliest to have been at rest.
    if (next && m_timeline->span().frames > 0) {
        GB_LET(const Shot shot, m_timeline->reader().screenAt(next->opening.moment()));
        if (entry.result.pictureHash.isEmpty() || shot.since >= entry.opening.moment())
            return shot.image;
    }
    return entry.result.facts["settled"] == false ? QImage() : m_timeline->screenAfter(entry);
}

Task<Result<>> Rerun::compare(QImage recorded, Milliseconds timeout, QJsonObject *line)
{
    line->insert("screen", "unknown");
    if (recorded.isNull())
        co_return {};
    ++m_compared;
    QImage present;
    QList<QRect> places;
    for (const Milliseconds deadline = uptime() + timeout;; co_await sleepFor(300ms)) {
        GB_CO_LET(const Message picture, co_await m_engine->call("sandbox.screenshot", {{"id", m_sandbox}}));
        GB_CO_LET(present, decodePicture(picture.blob));
        GB_CO_LET(places, co_await m_screenReader.run([&](TextReader &reader) {
            return screenDifferences(recorded, present, m_options.ignored, reader);
        }));
        if (places.isEmpty() || uptime() >= deadline)
            break;
    }
    line->insert("screen", places.isEmpty() ? "same" : "differs");
    if (places.isEmpty())
        co_return {};
    QJsonArray rectangles;
    for (const QRect &place : places.mid(0, 20))
        rectangles.append(QJsonArray{place.x(), place.y(), place.width(), place.height()});
    line->insert("differences", rectangles);
    if (!m_firstDifference.isEmpty())
        co_return {};
    m_firstDifference = *line;
    if (const QString &folder = m_options.pictureFolder; !folder.isEmpty()) {
        GB_CO_TRY(saveWithPlaces(recorded, present.size(), places, folder + "/recorded.png"));
        GB_CO_TRY(saveWithPlaces(present, present.size(), places, folder + "/rerun.png"));
    }
    co_return {};
}

void Rerun::print(const QJsonObject &line) const
{
    if (m_options.json) {
        printJson(line);
        return;
    }
    const QString screen = line["screen"].toString();
    const QString state = line["status"] != "done" ? line["status"].toString() : screen == "unknown" ? "done" : screen;
    QStringList remarks{elided(line["summary"].toString(), 80), elided(line["message"].toString(), 300)};
    if (screen == "differs")
        remarks += '(' + describePlaces(line["differences"].toArray()) + ')';
    remarks.removeAll({});
    printLine(formatted("%1  %2 %3", line["step"].toVariant().toString().rightJustified(4), state.leftJustified(9),
                        visibleText(remarks.join("  "))));
}

void Rerun::printConclusion(const QString &stoppedBecause) const
{
    const QJsonObject &first = m_firstDifference;
    if (m_options.json) {
        printJson(QJsonObject{{"session", m_sandbox},
                              {"performed", m_performed},
                              {"skipped", m_skipped},
                              {"compared", m_compared},
                              {"stopped", stoppedBecause.isEmpty() ? QJsonValue() : stoppedBecause},
                              {"first_difference", first.isEmpty() ? QJsonValue() : first}});
        return;
    }
    printLine(formatted("\n%1 performed, %2 skipped%3. The rerun is session %4.", m_performed, m_skipped,
                        stoppedBecause.isEmpty() ? "" : ", then stopped", m_sandbox));
    if (first.isEmpty()) {
        printLine(m_compared == 0 ? "The session has no pictures to compare the screen with."
                                  : "The screen did not differ.");
        return;
    }
    const QString when = first["step"] == 0 ? "at the start"
                         : first.contains("step")
                             ? formatted("after step %1 (event %2)", first["step"].toInt(), first["seq"].toInteger())
                             : formatted("after event %1", first["seq"].toInteger());
    printLine(formatted("The screen first differs %1: %2.", when, describePlaces(first["differences"].toArray())));
}

} // namespace glovebox
