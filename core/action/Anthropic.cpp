#include "action/Dialect.h"
#include "action/Tools.h"

namespace glovebox {

namespace {

Result<std::optional<QPoint>> optionalCoordinate(const Fields &input, const QString &name, const Viewport &viewport)
{
    if (!input.has(name))
        return std::nullopt;
    GB_LET(const auto pair, input.numbers(name, 2));
    return viewport.toScreen(pair[0], pair[1]);
}

Result<Action> parseKeyAction(const QString &action, const Fields &input)
{
    if (action == "hold_key") {
        GB_LET(const Chord chord, input.chord(input.either("text", "key")));
        GB_LET(const auto duration, input.seconds("duration", longestWait));
        return actionOf(gesture::Press{chord, 1, duration});
    }
    GB_LET(const QString text, input.text(input.either("text", "key")));
    GB_LET(const auto chords, parseChordSequence(text));
    GB_LET(const int repeat, input.integer("repeat", 1, mostKeyRepeats / static_cast<int>(chords.size()), 1));
    if (chords.size() == 1)
        return actionOf(gesture::Press{chords.first(), repeat});
    Action sequence;
    for (int round = 0; round < repeat; ++round) {
        for (const Chord &chord : chords)
            sequence.gestures.emplace_back(gesture::Press{chord});
    }
    return sequence;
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
        GB_LET(const int amount, input.integer("scroll_amount", 0, mostNotches));
        return actionOf(gesture::Scroll{at, direction * amount, held});
    }
    if (action == "mouse_move" || action == "left_click_drag") {
        GB_TRY(input.numbers("coordinate", 2));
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
    const QJsonObject input = item["input"].toObject();
    const Call unknown{.problem = badInput("Unknown tool %1.", inQuotes(name)).value()};
    Call call = item["toolset_name"].isString()
                    ? parseToolsetMember(item["toolset_name"].toString(), name, input, viewport)
                    : parseToolCall(name, input, viewport).value_or(unknown);
    call.id = UntrustedText(item["id"].toString());
    return call;
}

QJsonArray toolResult(const QJsonObject &item, const Outcome &outcome)
{
    QJsonArray content;
    if (outcome.isDone() && !outcome.png.isEmpty()) {
        const QJsonObject source{
            {"type", "base64"}, {"media_type", "image/png"}, {"data", QString(outcome.png.toBase64())}};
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
    if (action == "wait") {
        GB_LET(const auto duration, input.seconds("duration", longestWait, 1));
        return actionOf(gesture::Wait{duration});
    }
    if (action == "type") {
        GB_LET(const auto type, input.typedText("text"));
        return actionOf(type);
    }
    if (action == "key" || action == "hold_key")
        return parseKeyAction(action, input);
    return parsePointerAction(action, input, viewport);
}

Dialect anthropicDialect()
{
    return {"anthropic", isToolUse, parseToolUse, toolResult};
}

} // namespace glovebox
