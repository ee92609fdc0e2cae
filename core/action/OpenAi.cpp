#include "action/Dialect.h"
#include "action/Fields.h"

namespace glovebox {

namespace {

Result<QPoint> pixelPoint(const Fields &fields, const Viewport &viewport)
{
    GB_LET(const QPointF point, fields.point("x", "y"));
    return viewport.toScreen(point.x(), point.y());
}

Result<Action> parsePathDrag(const Fields &fields, const Chord &held, const Viewport &viewport)
{
    GB_LET(const QJsonArray path, fields.list("path", maxDragPoints));
    if (path.size() < 2)
        return badInput("A drag needs two or more points in \"path\".");
    QList<QPoint> points;
    for (const auto &item : path) {
        GB_LET(const QPointF point, Fields({{"path", item}}).point("path"));
        GB_LET(points.emplace_back(), viewport.toScreen(point.x(), point.y()));
    }
    return actionOf(gesture::Drag{points.first(), points.mid(1), held});
}

Result<Action> parsePixelScroll(const Fields &fields, QPoint at, const Chord &held)
{
    if (!fields.isFilled("scroll_x") && !fields.isFilled("scroll_y"))
        return badInput("A scroll needs \"scroll_x\" or \"scroll_y\".");
    GB_LET(const int across, fields.number("scroll_x", 0).and_then(notchesFor));
    GB_LET(const int down, fields.number("scroll_y", 0).and_then(notchesFor));
    return actionOf(gesture::Scroll{at, {across, down}, held});
}

Result<Action> parseOpenAiAction(const Fields &fields, const Viewport &viewport)
{
    GB_LET(const QString type, fields.choice("type", {"click", "double_click", "move", "drag", "scroll", "keypress",
                                                      "type", "wait", "screenshot"}));
    if (type == "screenshot")
        return actionOf(gesture::Screenshot{});
    GB_TRY(fields.refuseUnread(
        {"type", "x", "y", "button", "keys", "text", "path", "scroll_x", "scroll_y", "ms"},
        {"coordinate", "modifiers", "clicks", "count", "repeat", "duration", "duration_ms", "seconds", "press_enter"}));
    if (type == "wait") {
        constexpr auto longest = static_cast<int>(std::chrono::milliseconds(maxWait).count());
        GB_LET(const int milliseconds, fields.integer("ms", 1, longest, 2000));
        return actionOf(gesture::Wait{std::chrono::milliseconds(milliseconds)});
    }
    const bool namesPoint = fields.isNonZero("x") || fields.isNonZero("y");
    if (type == "type") {
        GB_LET(const auto text, fields.typedText("text"));
        if (fields.isFilled("keys"))
            return badInput("type takes no \"keys\", so nothing was done. Send a keypress of its own.");
        return namesPoint
                   ? pixelPoint(fields, viewport).map([&](QPoint at) { return actionOf(gesture::Click{at}, text); })
                   : actionOf(text);
    }
    if (type == "keypress") {
        if (namesPoint)
            return badInput("keypress takes no point, so nothing was done. Click there first.");
        return fields.presses("keys", LetterCase::Ignored);
    }
    GB_LET(const Chord held, fields.heldKeys("keys"));
    if (type == "drag")
        return parsePathDrag(fields, held, viewport);
    GB_LET(const QPoint at, pixelPoint(fields, viewport));
    if (type == "move")
        return actionOf(gesture::Move{at, held});
    if (type == "scroll")
        return parsePixelScroll(fields, at, held);
    static const QMap<QString, Button> buttons{{"left", Button::Left},    {"right", Button::Right},
                                               {"wheel", Button::Middle}, {"middle", Button::Middle},
                                               {"back", Button::Back},    {"forward", Button::Forward}};
    GB_LET(const QString button, fields.choice("button", buttons.keys(), "left"));
    return actionOf(gesture::Click{at, buttons[button], type == "double_click" ? 2 : 1, held});
}

Result<QJsonArray> actionsOfComputerCall(const QJsonObject &item)
{
    const Fields fields(item);
    if (fields.isFilled("status") && item["status"] != "completed")
        return badInput("The call's status is %1; only a completed call runs.", inQuotes(item["status"].toString()));
    if (fields.isFilled("pending_safety_checks"))
        GB_TRY(fields.list("pending_safety_checks", maxActionsInCall));
    if (!fields.isFilled("action") && item["actions"] == QJsonValue(QJsonArray()))
        return badInput("\"actions\" is empty.");
    if (fields.isFilled("action") == fields.isFilled("actions"))
        return badInput("A computer_call needs exactly one of \"action\" and \"actions\".");
    if (fields.isFilled("action"))
        return QJsonArray{item["action"]};
    return fields.list("actions", maxActionsInCall);
}

QJsonArray safetyChecksOf(const QJsonObject &item)
{
    return Fields(item).list("pending_safety_checks", maxActionsInCall).value_or(QJsonArray());
}

bool isComputerCall(const QJsonObject &item)
{
    return item["type"] == "computer_call";
}

Call parseComputerCall(const QJsonObject &item, const Viewport &viewport)
{
    // The reply has no other content than a picture, so it needs one whatever happens.
    Call call{.id = UntrustedText(item["call_id"].toString()), .picture = Call::Picture::Always};
    QStringList warnings;
    for (const auto &check : safetyChecksOf(item))
        warnings += check[u"message"].toString(check[u"code"].toString("(no reason given)"));
    if (!warnings.isEmpty())
        call.safetyFlag = UntrustedText(warnings.join('\n'));
    const auto actions = actionsOfComputerCall(item);
    if (!actions) {
        call.problem = actions.error();
        return call;
    }
    for (qsizetype i = 0; i < actions->size(); ++i) {
        const auto action = Fields({{"action", actions->at(i)}}).object("action").and_then([&](const QJsonObject &one) {
            return parseOpenAiAction(Fields(one), viewport);
        });
        call.take(action || actions->size() == 1 ? action : within(formatted("Action %1", i + 1), action.error()));
    }
    return call;
}

QJsonArray computerCallOutput(const QJsonObject &item, const Outcome &outcome)
{
    QJsonObject output{{"type", "computer_screenshot"}};
    if (!outcome.png.isEmpty())
        output["image_url"] = formatted("data:%1;base64,%2", outcome.pictureType(), outcome.pictureInBase64());
    QJsonObject reply{{"type", "computer_call_output"}, {"call_id", item["call_id"]}, {"output", output}};
    if (outcome.safetyApproved)
        reply["acknowledged_safety_checks"] = safetyChecksOf(item);
    const QString remark = outcome.textWithWarning();
    if (remark.isEmpty())
        return {reply};
    return {reply, QJsonObject{{"type", "message"}, {"role", "user"}, {"content", "[Glovebox] " + remark}}};
}

} // namespace

Dialect openAiDialect()
{
    return {"openai", isComputerCall, parseComputerCall, computerCallOutput};
}

} // namespace glovebox
