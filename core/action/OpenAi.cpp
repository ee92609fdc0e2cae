#include "action/Dialect.h"
#include "action/Fields.h"

namespace glovebox {

namespace {

Result<QPoint> pixelPoint(const Fields &fields, const Viewport &viewport)
{
    GB_LET(const double x, fields.number("x"));
    GB_LET(const double y, fields.number("y"));
    return viewport.toScreen(x, y);
}

Result<Action> parsePathDrag(const Fields &fields, const Chord &held, const Viewport &viewport)
{
    GB_LET(const QJsonArray path, fields.list("path", mostDragPoints));
    if (path.size() < 2)
        return badInput("A drag needs two or more points in \"path\".");
    QList<QPoint> points;
    for (const auto &item : path) {
        const QJsonArray pair = item.toArray();
        const Fields point(pair.size() == 2 ? QJsonObject{{"x", pair[0]}, {"y", pair[1]}} : item.toObject());
        GB_LET(const QPoint onScreen, pixelPoint(point, viewport));
        points += onScreen;
    }
    return actionOf(gesture::Drag{points.first(), points.mid(1), held});
}

Result<Action> parsePixelScroll(const Fields &fields, QPoint at, const Chord &held)
{
    if (!fields.has("scroll_x") && !fields.has("scroll_y"))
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
    if (type == "wait")
        return actionOf(gesture::Wait{std::chrono::seconds(2)});
    if (type == "type") {
        GB_LET(const auto text, fields.typedText("text"));
        return actionOf(text);
    }
    if (type == "keypress") {
        GB_LET(const Chord chord, fields.chord("keys", LetterCase::Ignored));
        return actionOf(gesture::Press{chord});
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
    if (fields.has("status") && item["status"] != "completed")
        return badInput("The call's status is %1; only a completed call runs.", inQuotes(item["status"].toString()));
    if (fields.has("pending_safety_checks"))
        GB_TRY(fields.list("pending_safety_checks", mostActionsInCall));
    if (fields.has("action") == fields.has("actions"))
        return badInput("A computer_call needs exactly one of \"action\" and \"actions\".");
    if (fields.has("action"))
        return QJsonArray{item["action"]};
    if (item["actions"] == QJsonArray())
        return badInput("\"actions\" is empty.");
    return fields.list("actions", mostActionsInCall);
}

bool isComputerCall(const QJsonObject &item)
{
    return item["type"] == "computer_call";
}

Call parseComputerCall(const QJsonObject &item, const Viewport &viewport)
{
    // The reply has no other content than a picture, so it needs one whatever happens.
    Call call{.id = UntrustedText(item["call_id"].toString()), .picture = Call::Picture::Always};
    const auto actions = actionsOfComputerCall(item);
    if (!actions) {
        call.problem = actions.error();
        return call;
    }
    for (qsizetype i = 0; i < actions->size(); ++i) {
        const auto action = parseOpenAiAction(Fields(actions->at(i).toObject()), viewport);
        call.take(action || actions->size() == 1 ? action : within(formatted("Action %1", i + 1), action.error()));
    }
    QStringList warnings;
    for (const auto &check : item["pending_safety_checks"].toArray())
        warnings += check[u"message"].toString(check[u"code"].toString("(no reason given)"));
    if (!warnings.isEmpty())
        call.safetyFlag = UntrustedText(warnings.join('\n'));
    return call;
}

QJsonArray computerCallOutput(const QJsonObject &item, const Outcome &outcome)
{
    QJsonObject output{{"type", "computer_screenshot"}};
    if (!outcome.png.isEmpty())
        output["image_url"] = QString("data:image/png;base64," + outcome.png.toBase64());
    QJsonObject reply{{"type", "computer_call_output"}, {"call_id", item["call_id"]}, {"output", output}};
    if (outcome.safetyApproved)
        reply["acknowledged_safety_checks"] = item["pending_safety_checks"];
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
