#include "action/Dialect.h"
#include "action/Tools.h"

namespace glovebox {

namespace {

/// Fields that other tools have, and that would change what an action does.
const QStringList foreignComputerFields{"position", "point",  "location",    "target",  "element",  "selector",
                                        "ref",      "label",  "button",      "keys",    "modifier", "modifiers",
                                        "clicks",   "count",  "click_count", "times",   "presses",  "press_enter",
                                        "enter",    "submit", "clear",       "seconds", "ms",       "duration_ms",
                                        "time",     "path",   "from",        "start",   "start_x",  "start_y"};

bool namesPoint(const Fields &input)
{
    return input.isNonZero("coordinate") || input.isNonZero("x") || input.isNonZero("y");
}

Result<std::optional<QPoint>> optionalCoordinate(const Fields &input, const QString &name, const Viewport &viewport)
{
    const bool isApart = name == "coordinate" && !input.isFilled(name) && namesPoint(input);
    if (!isApart && !input.isFilled(name))
        return std::nullopt;
    GB_LET(const QPointF point, isApart ? input.point("x", "y") : input.point(name));
    return viewport.toScreen(point.x(), point.y());
}

/// The tool has one set of fields for all its actions. One that this action would pass over is an error if it plainly
/// asks for something.
Result<> refuseMisplacedFields(const QString &action, const Fields &input)
{
    GB_TRY(input.refuseUnread({"action", "coordinate", "x", "y", "start_coordinate", "text", "key", "repeat",
                               "scroll_direction", "scroll_amount", "duration", "region"},
                              foreignComputerFields));
    if (action == "wait")
        return {};
    const auto misplaced = [&](const QString &name, const QString &remedy) {
        return badInput("%1 takes no \"%2\", so nothing was done. %3", action, name, remedy);
    };
    if (action != "key" && input.number("repeat", 1).value_or(1) > 1)
        return misplaced("repeat", "Send the action once for each time.");
    if (action != "hold_key" && input.isNonZero("duration"))
        return misplaced("duration", "To hold, use hold_key, or left_mouse_down, wait and left_mouse_up.");
    if (action != "left_click_drag" && input.isNonZero("start_coordinate") &&
        input.point("start_coordinate").value_or(QPointF()) != input.point("coordinate").value_or(QPointF()))
        return misplaced("start_coordinate", "To drag, use left_click_drag.");
    if (action.endsWith("key") && namesPoint(input))
        return misplaced("coordinate", "Keys go where the focus is: click there first.");
    if (action.startsWith("left_mouse_") && input.isFilled(input.either("text", "key")))
        return misplaced(input.either("text", "key"), "To hold keys, use left_click or left_click_drag.");
    if (input.isFilled("key") && (action == "type" || (input.isFilled("text") && input.text("text").value_or("") !=
                                                                                     input.text("key").value_or(""))))
        return misplaced("key", "Put it all in \"text\", or send two actions.");
    return {};
}

Result<Action> parseKeyAction(const QString &action, const Fields &input)
{
    if (action == "hold_key") {
        GB_LET(const Chord chord, input.chord(input.either("text", "key")));
        GB_LET(const auto duration, input.seconds("duration", maxWait));
        return actionOf(gesture::Press{chord, 1, duration});
    }
    GB_LET(const int repeat, input.integer("repeat", 1, maxKeyRepeats, 1));
    return input.presses(input.either("text", "key"), LetterCase::Matters, repeat);
}

Result<Action> parseTypeAction(const Fields &input, const Viewport &viewport)
{
    GB_LET(const auto type, input.typedText("text"));
    if (!namesPoint(input))
        return actionOf(type);
    GB_LET(const auto at, optionalCoordinate(input, "coordinate", viewport));
    return actionOf(gesture::Click{at}, type);
}

Result<Action> parsePointerAction(const QString &action, const Fields &input, const Viewport &viewport)
{
    GB_LET(const auto at, optionalCoordinate(input, "coordinate", viewport));
    // The toolset holds keys through "text", and the reference demo through "key".
    GB_LET(const Chord held, input.heldKeys(input.either("text", "key")));
    if (action == "left_mouse_down" || action == "left_mouse_up")
        return actionOf(gesture::SetButton{at, action == "left_mouse_down"});
    if (action == "scroll") {
        GB_LET(const QPoint direction, input.direction("scroll_direction"));
        GB_LET(const int amount, input.integer("scroll_amount", 0, maxNotches));
        return actionOf(gesture::Scroll{at, direction * amount, held});
    }
    if (action == "mouse_move" || action == "left_click_drag") {
        if (!at)
            return badInput("\"coordinate\" is missing; it must be a list of 2 numbers.");
        if (action == "mouse_move")
            return actionOf(gesture::Move{*at, held});
        GB_LET(const auto from, optionalCoordinate(input, "start_coordinate", viewport));
        return actionOf(gesture::Drag{from, {*at}, held});
    }
    const Button button = action == "right_click"    ? Button::Right
                          : action == "middle_click" ? Button::Middle
                                                     : Button::Left;
    const int count = action == "triple_click" ? 3 : action == "double_click" ? 2 : 1;
    return actionOf(gesture::Click{at, button, count, held});
}

bool isBareInput(const QJsonObject &item)
{
    return !item.contains("type") && item["action"].isString();
}

bool isToolUse(const QJsonObject &item)
{
    return item["type"] == "tool_use" || isBareInput(item);
}

Call parseToolsetMember(const QString &toolset, const QString &name, QJsonObject input, const Viewport &viewport)
{
    if (toolset != "computer")
        return {.problem = badInput("The toolset %1 is not offered; only \"computer\" is.", inQuotes(toolset)).value()};
    input["action"] = name;
    Call call = *parseToolCall("computer", input, viewport);
    if (name != "screenshot" && name != "zoom")
        call.picture = Call::Picture::Never;
    return call;
}

Call parseToolUse(const QJsonObject &item, const Viewport &viewport)
{
    if (isBareInput(item))
        return *parseToolCall("computer", item, viewport);
    const QString name = item["name"].toString();
    const auto input = Fields(item).object("input");
    if (!input)
        return {.id = UntrustedText(item["id"].toString()), .problem = input.error()};
    const Call unknown{.problem = badInput("Unknown tool %1.", inQuotes(name)).value()};
    Call call = Fields(item).isFilled("toolset_name")
                    ? parseToolsetMember(item["toolset_name"].toString(), name, *input, viewport)
                    : parseToolCall(name, *input, viewport).value_or(unknown);
    call.id = UntrustedText(item["id"].toString());
    return call;
}

QJsonArray toolResult(const QJsonObject &item, const Outcome &outcome)
{
    QJsonArray content;
    if (outcome.isDone() && !outcome.png.isEmpty()) {
        const QJsonObject source{
            {"type", "base64"}, {"media_type", outcome.pictureType()}, {"data", outcome.pictureInBase64()}};
        content.append(QJsonObject{{"type", "image"}, {"source", source}});
    }
    // The API refuses empty text, and empty content.
    if (const QString text = outcome.textWithWarning(); !text.trimmed().isEmpty() || content.isEmpty())
        content.append(QJsonObject{{"type", "text"}, {"text", text.trimmed().isEmpty() ? "Done." : text}});

    QJsonObject result{{"type", "tool_result"}, {"content", content}};
    if (item.contains("id"))
        result["tool_use_id"] = item["id"];
    if (item["toolset_name"].isString())
        result["toolset_name"] = item["toolset_name"];
    if (!outcome.isDone())
        result["is_error"] = true;
    return {result};
}

} // namespace

QStringList computerActionNames()
{
    return {"screenshot",      "zoom",          "cursor_position", "mouse_move",   "left_click",
            "right_click",     "middle_click",  "double_click",    "triple_click", "left_click_drag",
            "left_mouse_down", "left_mouse_up", "scroll",          "type",         "key",
            "hold_key",        "wait"};
}

Result<Action> parseComputerAction(const QString &action, const Fields &input, const Viewport &viewport)
{
    if (action == "screenshot")
        return actionOf(gesture::Screenshot{});
    if (action == "cursor_position")
        return actionOf(gesture::FindPointer{});
    if (action == "zoom") {
        GB_LET(const auto corners, input.numbers("region", 4));
        GB_LET(const QRect region, viewport.toScreen(corners[0], corners[1], corners[2], corners[3]));
        return actionOf(gesture::Zoom{region});
    }
    GB_TRY(refuseMisplacedFields(action, input));
    if (action == "wait") {
        GB_LET(const auto duration, input.seconds("duration", maxWait, 1));
        return actionOf(gesture::Wait{duration});
    }
    if (action == "type")
        return parseTypeAction(input, viewport);
    if (action == "key" || action == "hold_key")
        return parseKeyAction(action, input);
    return parsePointerAction(action, input, viewport);
}

Dialect anthropicDialect()
{
    return {"anthropic", isToolUse, parseToolUse, toolResult};
}

} // namespace glovebox
