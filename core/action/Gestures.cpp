#include "action/Gestures.h"

#include "action/Tools.h"

#include <cmath>

namespace glovebox {

namespace {

Result<QList<QPoint>> recordedPoints(const Fields &fields, const Viewport &viewport)
{
    GB_LET(const QJsonArray pairs, fields.list("points", maxDragPoints + 1));
    QList<QPoint> points;
    for (const auto &pair : pairs) {
        GB_LET(const auto numbers, Fields({{"point", pair}}).numbers("point", 2));
        GB_LET(points.emplace_back(), viewport.toScreen(numbers[0], numbers[1]));
    }
    if (points.isEmpty())
        return badInput("\"points\" is empty.");
    return points;
}

Result<std::chrono::milliseconds> recordedDuration(const Fields &fields, const QString &name)
{
    constexpr auto longest = static_cast<int>(std::chrono::milliseconds(maxWait).count());
    GB_LET(const int milliseconds, fields.integer(name, 0, longest, 0));
    return std::chrono::milliseconds(milliseconds);
}

Result<Gesture> recordedPointerGesture(const QString &type, const Fields &fields, const Viewport &viewport)
{
    GB_LET(const QList<QPoint> points, recordedPoints(fields, viewport));
    GB_LET(const Chord held, fields.heldKeys("held"));
    if (type == "move")
        return gesture::Move{points.first(), held};
    if (type == "mouse_down" || type == "mouse_up")
        return gesture::SetButton{points.first(), type == "mouse_down"};
    if (type == "drag") {
        if (points.size() < 2)
            return badInput("A drag needs two points.");
        return gesture::Drag{points.first(), points.sliced(1), held};
    }
    if (type == "scroll") {
        GB_LET(const auto notches, fields.numbers("notches", 2));
        if (std::max(std::abs(notches[0]), std::abs(notches[1])) > maxNotches)
            return badInput("A scroll has at most %1 notches.", maxNotches);
        return gesture::Scroll{points.first(), {static_cast<int>(notches[0]), static_cast<int>(notches[1])}, held};
    }
    GB_LET(const QString button, fields.choice("button", buttonsByName().keys(), "left"));
    GB_LET(const int count, fields.integer("count", 1, 3, 1));
    return gesture::Click{points.first(), buttonsByName()[button], count, held};
}

Result<Gesture> recordedKeyGesture(const QString &type, const Fields &fields)
{
    GB_LET(const Chord chord, fields.chord("keys"));
    if (type != "key")
        return gesture::SetKeys{chord, type == "key_down"};
    GB_LET(const int repeat, fields.integer("repeat", 1, maxKeyRepeats, 1));
    GB_LET(const auto hold, recordedDuration(fields, "hold_ms"));
    return gesture::Press{chord, repeat, hold};
}

/// Tools go through the parser of live calls, which is the one place that checks their input.
Result<Gesture> recordedToolGesture(const QString &type, QJsonObject input)
{
    if (input.contains("module_sha256") || input.contains("sha256"))
        return badInput("The log holds the hash of the file that it sent, and not the file.");
    for (const char *name : {"timeout_ms", "timeoutMs"}) {
        if (input.contains(name))
            input["timeout"] = input.take(name).toDouble() / 1000;
    }
    QString tool = type;
    if (type == "restart_shell") {
        tool = "bash";
        input["restart"] = true;
    } else if (type == "editor") {
        tool = "str_replace_editor";
    } else if (type == "files") {
        tool = "file_transfer";
        input["action"] = input["direction"] == "to_guest" ? "upload" : "download";
    } else if (type == "clipboard") {
        input["action"] = input["direction"] == "to_guest" ? "write" : "read";
    } else if (type != "bash" && type != "run_code" && type != "read_screen") {
        return badInput("Unknown gesture %1.", inQuotes(type));
    }
    const Call call = *parseToolCall(tool, input, {});
    if (call.problem)
        return Failure(*call.problem);
    return call.actions.front().gestures.front();
}

Result<Gesture> recordedGesture(const QJsonObject &json, const Viewport &viewport)
{
    const Fields fields(json);
    GB_LET(const QString type, fields.text("type"));
    if (type == "screenshot")
        return gesture::Screenshot{};
    if (type == "cursor_position")
        return gesture::FindPointer{};
    if (type == "browser")
        return gesture::FocusBrowser{};
    if (type == "type")
        return fields.typedText("text");
    if (type == "cdp")
        return badInput("It is a browser agent's command, which means nothing without its connection.");
    if (type == "wait") {
        GB_LET(const auto duration, recordedDuration(fields, "ms"));
        return gesture::Wait{duration};
    }
    if (type == "zoom") {
        GB_LET(const auto box, fields.numbers("region", 4));
        GB_LET(const QRect region, viewport.toScreen(box[0], box[1], box[0] + box[2], box[1] + box[3]));
        return gesture::Zoom{region};
    }
    if (QStringList{"key", "key_down", "key_up"}.contains(type))
        return recordedKeyGesture(type, fields);
    if (QStringList{"move", "click", "mouse_down", "mouse_up", "drag", "scroll"}.contains(type))
        return recordedPointerGesture(type, fields, viewport);
    return recordedToolGesture(type, json);
}

} // namespace

Result<Action> actionFromGestures(const QJsonArray &untrusted, const Viewport &viewport)
{
    if (untrusted.isEmpty() || untrusted.size() > maxGesturesInAction)
        return badInput("An action has 1 to %1 gestures.", maxGesturesInAction);
    Action action;
    for (const auto &item : untrusted) {
        GB_LET(const Gesture one, recordedGesture(item.toObject(), viewport));
        // A policy offers or withholds a tool by the action's first gesture.
        if (untrusted.size() > 1 && Action{{one}}.tool() != "computer")
            return badInput("A call of the %1 tool cannot be joined with other gestures.", Action{{one}}.tool());
        if (untrusted.size() > 1 && std::holds_alternative<gesture::ReadScreen>(one))
            return badInput("A reading of the screen cannot be joined with other gestures.");
        action.gestures.push_back(one);
    }
    return action;
}

std::vector<Action> inSeparateSteps(const Action &action)
{
    const auto isPress = [](const Gesture &one) { return std::holds_alternative<gesture::Press>(one); };
    std::vector<Action> steps;
    for (const Gesture &one : action.gestures) {
        if (steps.empty() || !isPress(one) || !isPress(steps.back().gestures.back()))
            steps.emplace_back();
        steps.back().gestures.push_back(one);
    }
    return steps;
}

} // namespace glovebox
