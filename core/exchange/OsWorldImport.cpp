#include "action/Fields.h"
#include "action/Gestures.h"
#include "base/Files.h"
#include "base/Json.h"
#include "exchange/Import.h"
#include "exchange/SessionTimeline.h"
#include "pyautogui/PyAutoGui.h"

#include <QRegularExpression>
#include <QTimeZone>

namespace glovebox {

namespace {

struct OsWorldRow {
    qsizetype line = 0;
    QJsonObject json;
    QString picture;
};

Result<std::vector<OsWorldRow>> osWorldRows(const QString &text, Trajectory &trajectory)
{
    std::vector<OsWorldRow> rows;
    qsizetype number = 0;
    for (const QStringView line : QStringTokenizer(text, u'\n')) {
        ++number;
        if (line.trimmed().isEmpty())
            continue;
        const auto value = parseWrittenJson(line.toString(), number);
        // The file grows by a line at each step, so a run that was killed can leave half of one.
        if (!value && !rows.empty() && line.cend() == text.cend() && line.startsWith('{') && !line.endsWith('}')) {
            trajectory.note("cut", formatted("Line %1, the last, is cut off and left out.", number));
            break;
        }
        if (!value)
            return badInput("%1 A traj.jsonl has one JSON object on each line.", value.error().message);
        if (!value->isObject())
            return badInput("Line %1 is a list. A traj.jsonl has one JSON object on each line.", number);
        if (std::ssize(rows) >= maxTrajectorySteps)
            return badInput("A trajectory has at most %1 steps.", maxTrajectorySteps);
        rows.push_back({number, value->toObject()});
    }
    if (rows.empty())
        return badInput("It is empty.");
    return rows;
}

/// The runner's local time, with no zone: it is taken as UTC.
QDateTime osWorldTime(const QString &stamp)
{
    static const QRegularExpression form(R"(\A\s*(\d{4})(\d\d)(\d\d)@(\d\d)(\d\d)(\d\d)_?(\d{3})?)");
    const QRegularExpressionMatch parts = form.match(stamp);
    const auto part = [&parts](int index) { return parts.captured(index).toInt(); };
    return {QDate(part(1), part(2), part(3)), QTime(part(4), part(5), part(6), part(7)), QTimeZone::utc()};
}

/// The `computer_13` action space, as the calls that OSWorld makes for it.
Result<std::vector<PythonCall>> callsOfActionType(QJsonObject action)
{
    static const QMap<QString, QString> functions{{"MOVE_TO", "moveTo"},
                                                  {"CLICK", "click"},
                                                  {"MOUSE_DOWN", "mouseDown"},
                                                  {"MOUSE_UP", "mouseUp"},
                                                  {"RIGHT_CLICK", "rightClick"},
                                                  {"DRAG_TO", "dragTo"},
                                                  {"DOUBLE_CLICK", "doubleClick"},
                                                  {"TYPING", "write"},
                                                  {"PRESS", "press"},
                                                  {"KEY_DOWN", "keyDown"},
                                                  {"KEY_UP", "keyUp"},
                                                  {"HOTKEY", "hotkey"}};
    const QString type = action.take("action_type").toString();
    QJsonObject named = action.contains("parameters") ? action["parameters"].toObject() : action;
    std::vector<PythonCall> calls;
    if (type == "SCROLL") {
        for (const auto &[name, function] :
             {std::pair("dx", "pyautogui.hscroll"), std::pair("dy", "pyautogui.scroll")}) {
            if (named.value(name).toDouble() != 0)
                calls.push_back({function, {named.value(name)}});
        }
        return calls;
    }
    if (!functions.contains(type))
        return badInput("%1 is not one of OSWorld's action types.", inQuotes(type));
    if (named.value("x").isDouble() != named.value("y").isDouble())
        return badInput("\"x\" and \"y\" must both be numbers.");
    PythonCall &call = calls.emplace_back(PythonCall{"pyautogui." + functions[type]});
    for (const char *first : {"text", "key"}) {
        if (named.contains(first))
            call.positional.append(named.take(first));
    }
    if (type == "HOTKEY")
        call.positional.append(named.take("keys"));
    if (named.contains("num_clicks"))
        named.insert("clicks", named.take("num_clicks"));
    call.named = named;
    return calls;
}

QString osWorldWords(const QJsonObject &row)
{
    for (const char *name : {"response", "natural_language_action", "reasoning", "plan"}) {
        if (const QJsonValue words = row[name]; words.isObject() || words.isArray())
            return toJson(words);
        if (!row[name].toString().isEmpty())
            return row[name].toString();
    }
    return {};
}

void readOsWorldAction(const OsWorldRow &row, const Trajectory &trajectory, PyAutoGuiMemory &memory,
                       Trajectory::Step &step)
{
    const QJsonValue action = row.json["action"];
    // Agents for Claude and for OpenAI's models wrap the Python in an object.
    const QJsonValue code =
        action.isObject() ? (action["command"].isString() ? action["command"] : action["action"]) : action;
    const QString word = (code.isString() ? code : action["action_type"]).toString().trimmed();
    if (word == "DONE" || word == "FAIL") {
        step.subject = "outcome";
        step.words = (word + '\n' + step.words).trimmed();
        return;
    }
    if (word == "WAIT") {
        step.action = actionOf(gesture::Wait{std::chrono::seconds(2)});
        return;
    }

    const QSize screen = trajectory.viewport.screen;
    const auto calls = code.isString() ? readPythonCalls(code.toString()) : callsOfActionType(action.toObject());
    auto read = calls ? readPyAutoGui(*calls, screen, trajectory.pointer(), &memory) : Failure(calls.error());
    // Our own export writes a comment for what was refused, and for what PyAutoGUI cannot do.
    if (read && read->gestures.empty() && step.fate.contains("gestures"))
        read = actionFromGestures(step.fate["gestures"].toArray(),
                                  screen.isEmpty() ? anyViewport : Viewport{screen, screen});
    if (read && !read->gestures.empty()) {
        step.action = *read;
        return;
    }
    if (read && calls && !calls->empty()) {
        // It only ended the task, or filled the clipboard.
        step.subject = memory.outcome.isEmpty() ? "message" : "outcome";
        const QString said = memory.outcome.isEmpty() ? code.toString() : std::exchange(memory.outcome, {});
        step.words = (said + '\n' + step.words).trimmed();
        return;
    }
    // What was not understood may have changed the clipboard.
    memory = {.pastedCharacters = memory.pastedCharacters};
    step.type = code.isString() ? "python" : "tool";
    step.source = code.isString() ? code.toString() : QString(toJson(action));
    step.unread = formatted("Line %1: %2", row.line, read ? "It does nothing." : read.error().message);
}

Result<> addOsWorldRow(const OsWorldRow &row, PyAutoGuiMemory &memory, Trajectory &trajectory)
{
    const QJsonObject &json = row.json;
    Trajectory::Step step{.time = osWorldTime(json["action_timestamp"].toString()),
                          .words = osWorldWords(json),
                          .picture = row.picture,
                          .fate = json["info"]["glovebox"].toObject()};
    step.output = step.fate.value("output").toString();
    if (!step.time.isValid() && Fields(json).has("action_timestamp"))
        trajectory.note("time",
                        formatted("Line %1: the time is not of the form 20260131@093000, and is left out.", row.line));
    if (trajectory.task.isEmpty())
        trajectory.task = json["instruction"].toString();
    if (Fields(json).has("action")) {
        readOsWorldAction(row, trajectory, memory, step);
    } else if (json.contains("Error") || json.contains("error") || json.contains("initial_state")) {
        step.subject = "message";
        step.speaker = "system";
        step.words = json["Error"].toString(json["error"].toString("The screen at the start."));
    } else if (json.contains("action") || json.contains("response")) {
        step.subject = "message";
    } else {
        return badInput("It has no \"action\".");
    }
    GB_TRY(trajectory.add(step));
    if (memory.outcome.isEmpty())
        return {};
    return trajectory.add({.time = step.time, .subject = "outcome", .words = std::exchange(memory.outcome, {})});
}

/// A small file that the runner writes beside traj.jsonl, if it is there.
Result<QString> osWorldSideFile(const Trajectory &trajectory, const QString &name)
{
    const auto bytes = trajectory.bundle().read(name, 64 * KiB);
    if (!bytes)
        return bytes.error().kind == ErrorKind::NotFound ? Result<QString>() : Failure(bytes.error());
    const auto text = decodeText(*bytes);
    return text ? Result<QString>(text->trimmed()) : within(name, text.error());
}

} // namespace

Result<> readOsWorld(const QString &untrusted, Trajectory &trajectory)
{
    GB_LET(std::vector<OsWorldRow> rows, osWorldRows(untrusted, trajectory));
    // All pictures first: they tell the screen's size, which the first action needs.
    for (OsWorldRow &row : rows) {
        const auto picture = trajectory.usePicture(
            row.json.value("screenshot_file").toString(row.json.value("initial_state").toString()));
        if (!picture)
            return within(formatted("Line %1", row.line), picture.error());
        row.picture = *picture;
    }
    GB_LET(trajectory.task, osWorldSideFile(trajectory, "instruction.txt"));
    if (const auto first = trajectory.bundle().read("step_0.png", 0);
        !first && first.error().kind != ErrorKind::NotFound) {
        GB_LET(const QString picture, trajectory.usePicture("step_0.png"));
        if (!picture.isEmpty())
            GB_TRY(trajectory.add(
                {.subject = "message", .speaker = "system", .words = "The screen at the start.", .picture = picture}));
    }
    PyAutoGuiMemory memory;
    for (const OsWorldRow &row : rows) {
        if (const auto added = addOsWorldRow(row, memory, trajectory); !added)
            return within(formatted("Line %1", row.line), added.error());
    }
    GB_LET(const QString score, osWorldSideFile(trajectory, "result.txt"));
    if (!score.isEmpty())
        trajectory.labels += "score=" + elided(score.simplified(), 32);
    return {};
}

} // namespace glovebox
