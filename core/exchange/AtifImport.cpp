#include "action/Fields.h"
#include "base/Json.h"
#include "exchange/Import.h"
#include "exchange/SessionTimeline.h"
#include "exchange/ToolCalls.h"

#include <QRegularExpression>
#include <QTimeZone>

namespace glovebox {

namespace {

constexpr int newestAtifMinor = 8;

Result<> checkAtifVersion(const QJsonObject &root, Trajectory &trajectory)
{
    static const QRegularExpression form(R"(\A\s*(?:ATIF[-_ ]?)?v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.\d+)?\s*\z)",
                                         QRegularExpression::CaseInsensitiveOption);
    const QJsonValue given = root["schema_version"];
    GB_LET(const QString version,
           given.isDouble() ? QString::number(given.toDouble()) : Fields(root).text("schema_version"));
    const QRegularExpressionMatch parts = form.match(version);
    if (!parts.hasMatch())
        return badInput("\"schema_version\" is %1, and not of the form ATIF-v1.6.", inQuotes(version));
    if (parts.captured(1).toInt() != 1)
        return badInput("It is %1, and this Glovebox reads ATIF-v1.0 to ATIF-v1.%2.", inQuotes(version),
                        newestAtifMinor);
    if (parts.captured(2).toInt() > newestAtifMinor)
        trajectory.note("version",
                        formatted("Whatever %1 adds to ATIF-v1.%2 is left out.", inQuotes(version), newestAtifMinor));
    return {};
}

/// A message or a result.
struct AtifContent {
    QString text;
    QString picture;
};

struct AtifTurn {
    QJsonObject json;
    AtifContent message;
    QJsonArray calls;
    /// By the id of the call that each answers; the empty id holds those that answer none.
    QMap<QString, AtifContent> results;
};

Result<> addAtifContent(const QJsonValue &value, AtifContent &content, Trajectory &trajectory)
{
    const auto addText = [&content](const QString &text) {
        content.text += (content.text.isEmpty() || text.isEmpty() ? "" : "\n") + text;
    };
    if (!value.isArray() && !value.isString() && !value.isNull() && !value.isUndefined())
        return badInput("A message or a result must be a string or a list of parts.");
    addText(value.toString());
    for (const QJsonValue part : value.toArray()) {
        if (part["type"] == "text") {
            GB_LET(const QString text, Fields(part.toObject()).text("text"));
            addText(text);
        } else if (part["type"] == "image") {
            GB_LET(const QString path, Fields(part["source"].toObject()).text("path"));
            GB_LET(const QString picture, trajectory.usePicture(path));
            if (!picture.isEmpty() && !std::exchange(content.picture, picture).isEmpty())
                trajectory.note("several", "Of several pictures in one message or result, the last is kept.");
        } else {
            trajectory.note("part", formatted("A part of type %1 is left out.", inQuotes(part["type"].toString())));
        }
    }
    return {};
}

Result<AtifTurn> readAtifTurn(const QJsonObject &json, Trajectory &trajectory)
{
    AtifTurn turn{json};
    GB_TRY(Fields(json).choice("source", {"system", "user", "agent"}));
    GB_TRY(addAtifContent(json["message"], turn.message, trajectory));
    QSet<QString> calls;
    if (Fields(json).isFilled("tool_calls")) {
        GB_LET(turn.calls, Fields(json).list("tool_calls", 1000));
        for (const QJsonValue call : std::as_const(turn.calls))
            calls += call["tool_call_id"].toVariant().toString();
    }
    if (Fields(json).isFilled("observation") && !json["observation"]["results"].isArray())
        return badInput("\"observation\" must hold a list named \"results\".");
    for (const QJsonValue result : json["observation"]["results"].toArray()) {
        const QString id = result["source_call_id"].toVariant().toString();
        GB_TRY(addAtifContent(result["content"], turn.results[calls.contains(id) ? id : QString()], trajectory));
        if (!result["subagent_trajectory_ref"].toArray().isEmpty())
            trajectory.note("subagent", "A subagent's own trajectory is left out.");
    }
    return turn;
}

QDateTime atifTime(const QJsonObject &step, Trajectory &trajectory)
{
    QDateTime time = QDateTime::fromString(step["timestamp"].toString().trimmed(), Qt::ISODateWithMs);
    if (time.timeSpec() == Qt::LocalTime)
        time.setTimeZone(QTimeZone::utc());
    if (!time.isValid() && Fields(step).has("timestamp"))
        trajectory.note(
            "time", formatted("The time %1 is not ISO 8601, and is left out.", inQuotes(toJson(step["timestamp"]))));
    return time;
}

Result<> addAtifCall(const QJsonObject &json, Trajectory::Step step, bool byGemini, Trajectory &trajectory)
{
    GB_LET(const QString name, Fields(json).text("function_name"));
    // Some producers pass on a vendor's arguments as the JSON text that they came in.
    const auto arguments = Fields(json).object("arguments");
    const auto actions = arguments.and_then([&](const QJsonObject &given) {
        return readToolCall({name, given}, trajectory.viewport.screen.isEmpty() ? anyViewport : trajectory.viewport,
                            byGemini);
    });
    if (!actions || actions->empty()) {
        step.type = "tool";
        step.source = name + ' ' + toJson(arguments ? *arguments : json["arguments"]);
        step.unread = actions ? "It does nothing." : actions.error().message;
        return trajectory.add(step);
    }
    for (const Action &action : *actions) {
        Trajectory::Step one = step;
        one.action = action;
        if (const auto *claim = std::get_if<gesture::Claim>(&action.gestures.front()))
            one = {.time = step.time, .subject = claim->subject, .words = claim->text.raw(), .picture = step.picture};
        if (&action != &actions->back())
            one.output = one.picture = {};
        step.words.clear();
        GB_TRY(trajectory.add(one));
    }
    return {};
}

Result<> addAtifTurn(AtifTurn turn, const QString &usualModel, Trajectory &trajectory)
{
    const QJsonObject &json = turn.json;
    const QJsonObject own = json["extra"]["glovebox"].toObject();
    const QJsonArray &calls = turn.calls;
    Trajectory::Step said{.time = atifTime(json, trajectory),
                          .subject = own["subject"] == "outcome" ? "outcome" : "message",
                          .speaker = json["source"].toString().trimmed().toLower(),
                          .words = (json["reasoning_content"].toString() + "\n\n" + turn.message.text).trimmed(),
                          .picture = turn.message.picture};
    if (said.speaker == "user" && trajectory.task.isEmpty()) {
        trajectory.task = turn.message.text;
        said.subject = "task";
    }
    QString reason = said.words;
    if (!said.picture.isEmpty() || (calls.isEmpty() && !said.words.isEmpty())) {
        GB_TRY(trajectory.add(said));
        reason.clear();
    }

    AtifContent unclaimed = turn.results.take({});
    const bool byGemini = json["model_name"].toString(usualModel).contains("gemini", Qt::CaseInsensitive);
    for (qsizetype index = 0; index < calls.size(); ++index) {
        const QString id = calls[index][u"tool_call_id"].toVariant().toString();
        // A result that names no call shows what all of them left behind.
        const bool takesRest = index + 1 == calls.size() && !turn.results.contains(id);
        const AtifContent result = takesRest ? std::exchange(unclaimed, {}) : turn.results.take(id);
        const Trajectory::Step step{.time = said.time,
                                    .words = std::exchange(reason, {}),
                                    .callId = id,
                                    .output = result.text,
                                    .picture = result.picture,
                                    .fate = own};
        GB_TRY(addAtifCall(calls[index].toObject(), step, byGemini, trajectory));
    }
    if (unclaimed.text.isEmpty() && unclaimed.picture.isEmpty())
        return {};
    return trajectory.add({.time = said.time,
                           .subject = "message",
                           .speaker = "system",
                           .words = unclaimed.text,
                           .picture = unclaimed.picture});
}

void readAtifHeading(const QJsonObject &root, Trajectory &trajectory)
{
    for (const auto &[label, key] : {std::pair("agent=", "name"), std::pair("model=", "model_name")}) {
        if (const QString value = root["agent"][key].toString().simplified(); !value.isEmpty() && value != "unknown")
            trajectory.labels += label + elided(value, 100);
    }
    const auto screen = recordedSize(root["extra"]["glovebox"]["screen"]);
    const auto picture = recordedSize(root["extra"]["glovebox"]["picture_size"]);
    if (screen && picture)
        trajectory.viewport = {*screen, *picture};
    if (const QString next = root["continued_trajectory_ref"].toString(); !next.isEmpty())
        trajectory.note("continued", formatted("It goes on in %1, which needs an import of its own.", inQuotes(next)));
}

} // namespace

Result<> readAtif(const QString &untrusted, Trajectory &trajectory)
{
    GB_LET(const QJsonValue value, parseWrittenJson(untrusted));
    if (!value.isObject())
        return badInput("An ATIF file holds one object, and this one holds a list.");
    const QJsonObject root = value.toObject();
    GB_TRY(checkAtifVersion(root, trajectory));
    GB_LET(const QJsonArray steps, Fields(root).list("steps", maxTrajectorySteps));
    readAtifHeading(root, trajectory);

    // All pictures first: they tell the screen's size, which the first action needs.
    std::map<qsizetype, AtifTurn> turns;
    for (qsizetype index = 0; index < steps.size(); ++index) {
        if (steps[index][u"is_copied_context"].toBool()) {
            trajectory.note("copied", "A step that was copied from an earlier trajectory is left out.");
            continue;
        }
        const auto turn = readAtifTurn(steps[index].toObject(), trajectory);
        if (!turn)
            return within(formatted("Step %1", index + 1), turn.error());
        turns[index + 1] = *turn;
    }
    for (const auto &[number, turn] : turns) {
        if (const auto added = addAtifTurn(turn, root["agent"]["model_name"].toString(), trajectory); !added)
            return within(formatted("Step %1", number), added.error());
    }
    return {};
}

} // namespace glovebox
