#include "exchange/ToolCalls.h"

#include "action/Dialect.h"
#include "action/Gestures.h"
#include "action/Tools.h"
#include "exchange/SessionTimeline.h"

#include <cmath>
#include <cstdlib>

namespace glovebox {

namespace {

constexpr auto gestureFunction = "glovebox_gesture";

/// Many data sets give points as fractions of the screen.
QJsonValue withFractionsInPixels(const QJsonValue &value, QSize picture)
{
    QJsonArray items = value.toArray();
    QJsonObject fields = value.toObject();
    const double x = (items.size() == 2 ? items.at(0) : fields.value("x")).toDouble(-1);
    const double y = (items.size() == 2 ? items.at(1) : fields.value("y")).toDouble(-1);
    if (std::min(x, y) >= 0 && std::max(x, y) <= 1 && (x != std::floor(x) || y != std::floor(y))) {
        fields["x"] = std::min<double>(std::round(x * picture.width()), picture.width() - 1);
        fields["y"] = std::min<double>(std::round(y * picture.height()), picture.height() - 1);
        return fields;
    }
    for (qsizetype i = 0; i < std::min<qsizetype>(items.size(), maxDragPoints); ++i)
        items[i] = withFractionsInPixels(items.at(i), picture);
    for (const char *name : {"coordinate", "start_coordinate", "path", "action", "actions"}) {
        if (fields.contains(name))
            fields[name] = withFractionsInPixels(fields.value(name), picture);
    }
    return value.isArray() ? items : value.isObject() ? fields : value;
}

std::optional<Call> readComputerCall(QJsonObject arguments, const Viewport &viewport)
{
    if (viewport.screen != anyViewport.screen)
        arguments = withFractionsInPixels(arguments, viewport.picture).toObject();
    if (arguments.value("action").isString()) {
        // From a live model these would be blanks, but a record names only what was used.
        if (arguments.value("x") == 0 && arguments.value("y") == 0 && !arguments.contains("coordinate"))
            arguments["coordinate"] = QJsonArray{0, 0};
        return parseToolCall("computer", arguments, viewport);
    }
    if (!arguments.contains("action") && !arguments.contains("actions"))
        arguments = {{"action", arguments}};
    arguments["type"] = "computer_call";
    arguments["call_id"] = "imported";
    arguments["status"] = "completed";
    return openAiDialect().parse(arguments, viewport);
}

std::optional<Call> readKnownCall(const QString &name, QJsonObject arguments, const Viewport &viewport, bool byGemini)
{
    if (QStringList{"computer", "computer_call", "computer_use", "computer_action"}.contains(name))
        return readComputerCall(arguments, viewport);
    if (QStringList{"shell", "execute_bash", "run_shell_command", "exec_command", "bash_command", "bash"}.contains(
            name)) {
        QJsonObject input{{"restart", arguments.value("restart").toBool()}};
        for (const char *key : {"keystrokes", "cmd", "command"}) {
            if (arguments.contains(key))
                input["command"] = arguments.value(key);
        }
        if (const auto words = Fields(input).texts("command"); words && input["command"].isArray())
            input["command"] = shellLine(*words);
        // Some agents count a time-out in milliseconds.
        input["timeout"] = arguments.value("timeout");
        if (auto call = parseToolCall("bash", input, viewport); !call->problem)
            return call;
        input.remove("timeout");
        return parseToolCall("bash", input, viewport);
    }
    if (auto call = parseToolCall(name, arguments, viewport))
        return call;
    if (byGemini && viewport.screen == anyViewport.screen && (arguments.contains("x") || arguments.contains("start_x")))
        return Call{
            .problem =
                badInput("Gemini's points are in thousandths of the screen, and no picture tells its size.").value()};
    if (byGemini)
        return geminiDialect().parse({{"type", "function_call"}, {"name", name}, {"arguments", arguments}}, viewport);
    if (!computerActionNames().contains(name))
        return std::nullopt;
    arguments["action"] = name;
    return readComputerCall(arguments, viewport);
}

/// Null if the `computer` tool cannot say it.
QJsonValue computerArguments(const QJsonObject &gesture)
{
    const QString type = gesture["type"].toString();
    const QJsonArray points = gesture["points"].toArray();
    QJsonObject arguments;
    const auto as = [&arguments](const QString &action, const QJsonObject &more = {}) {
        arguments["action"] = action;
        for (auto field = more.begin(); field != more.end(); ++field)
            arguments[field.key()] = field.value();
        return arguments;
    };
    if (!points.isEmpty())
        arguments["coordinate"] = points.last();
    if (gesture.contains("held"))
        arguments["text"] = gesture["held"];

    if (type == "screenshot" || type == "cursor_position")
        return as(type);
    if (type == "wait")
        return as(type, {{"duration", gesture["ms"].toDouble() / 1000}});
    if (type == "type")
        return as(type, {{"text", gesture["text"]}});
    if (type == "move")
        return as("mouse_move");
    if (type == "mouse_down" || type == "mouse_up")
        return as("left_" + type);
    if (type == "drag" && points.size() == 2)
        return as("left_click_drag", {{"start_coordinate", points.first()}});
    if (type == "key" && gesture["hold_ms"].toInt() > 0)
        return as("hold_key", {{"text", gesture["keys"]}, {"duration", gesture["hold_ms"].toDouble() / 1000}});
    if (type == "key")
        return as(type, {{"text", gesture["keys"]}, {"repeat", gesture["repeat"]}});
    if (type == "zoom") {
        const auto edge = [&gesture](int index) { return gesture["region"][index].toDouble(); };
        return as(type, {{"region", QJsonArray{edge(0), edge(1), edge(0) + edge(2), edge(1) + edge(3)}}});
    }
    if (const int x = gesture["notches"][0].toInt(), y = gesture["notches"][1].toInt();
        type == "scroll" && (x == 0 || y == 0)) {
        const QString direction = x != 0 ? (x < 0 ? "left" : "right") : (y < 0 ? "up" : "down");
        return as(type, {{"scroll_direction", direction}, {"scroll_amount", std::abs(qint64(x) + y)}});
    }
    const QString button = gesture["button"].toString();
    const int count = gesture["count"].toInt();
    if (type == "click" && count == 1 && QStringList{"left", "right", "middle"}.contains(button))
        return as(button + "_click");
    if (type == "click" && button == "left")
        return as(count == 2 ? "double_click" : "triple_click");
    return {};
}

QJsonObject inPicturePixels(QJsonObject gesture, const Viewport &viewport)
{
    for (const char *name : {"points", "region"}) {
        if (!gesture.contains(name) || viewport.screen == viewport.picture)
            continue;
        const auto scaled = [&viewport](const QJsonValue &x, const QJsonValue &y) {
            const QPoint point = viewport.toPicture({x.toInt(), y.toInt()});
            return QJsonArray{point.x(), point.y()};
        };
        const QJsonArray before = gesture[name].toArray();
        QJsonArray after;
        if (before.at(0).isArray()) {
            for (const QJsonValue point : before)
                after.append(scaled(point[0], point[1]));
        } else {
            after = scaled(before.at(0), before.at(1));
            for (const QJsonValue length : scaled(before.at(2), before.at(3)))
                after.append(length);
        }
        gesture[name] = after;
    }
    return gesture;
}

} // namespace

Result<std::vector<Action>> readToolCall(const ToolCall &untrusted, const Viewport &viewport, bool byGemini)
{
    // MCP clients put the server's name first.
    const QString name = untrusted.name.section("__", -1).trimmed().toLower();
    if (name == gestureFunction) {
        GB_LET(const Action action, actionFromGestures({untrusted.arguments}, viewport));
        return std::vector{action};
    }
    const std::optional<Call> call = readKnownCall(name, untrusted.arguments, viewport, byGemini);
    if (!call)
        return badInput("Unknown tool %1.", inQuotes(untrusted.name));
    if (call->problem)
        return Failure(*call->problem);
    if (!call->actions.empty() && call->actions.front().reference)
        return badInput("It names its target by a \"ref\", whose place only its own session knew.");
    return call->actions;
}

ToolCall toolCallFor(const QJsonObject &gesture, const Viewport &viewport)
{
    QJsonObject scaled = inPicturePixels(gesture, viewport);
    if (const QJsonValue arguments = computerArguments(scaled); arguments.isObject())
        return {"computer", arguments.toObject()};
    if (gesture["type"] == "bash")
        return {"bash", {{"command", gesture["command"]}, {"timeout", gesture["timeout_ms"].toDouble() / 1000}}};
    if (gesture["type"] == "restart_shell")
        return {"bash", {{"restart", true}}};
    if (gesture["type"] == "editor" || gesture["type"] == "read_screen") {
        scaled.remove("type");
        return {gesture["type"] == "editor" ? "str_replace_based_edit_tool" : "read_screen", scaled};
    }
    return {gestureFunction, scaled};
}

} // namespace glovebox
