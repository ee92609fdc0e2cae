#include "action/Dialect.h"
#include "action/Fields.h"
#include "base/Json.h"

#include <QRegularExpression>

#include <xkbcommon/xkbcommon-keysyms.h>

namespace glovebox {

namespace {

/// Gemini's coordinates run from 0 to 999 on each axis, whatever the screen's size.
constexpr int gridSize = 1000;

class GeminiFunction {
public:
    GeminiFunction(QString name, const QJsonObject &arguments, QSize screen)
        : m_name(std::move(name)), m_arguments(arguments), m_screen(screen)
    {
    }

    Result<Action> parse() const
    {
        using Parser = Result<Action> (GeminiFunction::*)() const;
        static const std::vector<std::pair<QStringList, Parser>> parsers{
            {{"click", "click_at", "double_click", "triple_click", "middle_click", "right_click"},
             &GeminiFunction::click},
            {{"move", "move_to", "hover_at", "mouse_down", "mouse_up"}, &GeminiFunction::pointer},
            {{"drag_and_drop"}, &GeminiFunction::drag},
            {{"scroll", "scroll_at"}, &GeminiFunction::scroll},
            {{"scroll_document"}, &GeminiFunction::scrollDocument},
            {{"type", "type_text_at"}, &GeminiFunction::type},
            {{"press_key", "key_down", "key_up", "hotkey", "key_combination"}, &GeminiFunction::keys},
            {{"wait", "wait_5_seconds", "take_screenshot"}, &GeminiFunction::look},
            {{"open_web_browser", "navigate", "search", "go_back", "go_forward"}, &GeminiFunction::browse},
        };
        QStringList known;
        for (const auto &[names, parser] : parsers) {
            if (names.contains(m_name))
                return refuseUnreadArguments().and_then([this, parse = parser] { return (this->*parse)(); });
            known += names;
        }
        return badInput("Unknown function %1.%2 This is a Linux desktop.", inQuotes(m_name), didYouMean(m_name, known));
    }

private:
    Result<> refuseUnreadArguments() const
    {
        static const QStringList known =
            QString("x y start_x start_y end_x end_y destination_x destination_y direction "
                    "magnitude magnitude_in_pixels text press_enter clear_before_typing "
                    "key keys seconds url intent safety_decision")
                .split(' ');
        if (m_arguments.choice("button", {"left"}, "left") != QString("left"))
            return badInput("%1 takes no \"button\". There are right_click and middle_click.", m_name);
        return m_arguments.refuseUnread(known, {"coordinate", "modifiers", "clicks", "count", "repeat", "duration",
                                                "ms", "duration_ms", "submit", "amount"});
    }

    bool namesPoint() const { return m_arguments.isNonZero("x") || m_arguments.isNonZero("y"); }

    Result<QPoint> point(const QString &xName = "x", const QString &yName = "y") const
    {
        GB_LET(const QPointF given, m_arguments.point(xName, yName));
        const double x = given.x();
        const double y = given.y();
        if (x < 0 || y < 0 || x >= gridSize || y >= gridSize)
            return badInput("The point (%1, %2) is off the screen: both axes run from 0 to 999.", x, y);
        return QPoint(static_cast<int>(x * m_screen.width() / gridSize),
                      static_cast<int>(y * m_screen.height() / gridSize));
    }

    Result<Action> click() const
    {
        GB_LET(const QPoint at, point());
        const Button button = m_name == "right_click"    ? Button::Right
                              : m_name == "middle_click" ? Button::Middle
                                                         : Button::Left;
        return actionOf(gesture::Click{at, button, m_name == "triple_click" ? 3 : m_name == "double_click" ? 2 : 1});
    }

    Result<Action> pointer() const
    {
        GB_LET(const QPoint at, point());
        if (m_name.startsWith("mouse_"))
            return actionOf(gesture::SetButton{at, m_name == "mouse_down"});
        return actionOf(gesture::Move{at});
    }

    Result<Action> drag() const
    {
        const Fields &given = m_arguments;
        GB_LET(const QPoint from, point(given.either("start_x", "x"), given.either("start_y", "y")));
        GB_LET(const QPoint to, point(given.either("end_x", "destination_x"), given.either("end_y", "destination_y")));
        return actionOf(gesture::Drag{from, {to}});
    }

    Result<Action> scroll() const
    {
        GB_LET(const QPoint at, point());
        GB_LET(const QPoint direction, m_arguments.direction("direction"));
        const bool onGrid = !m_arguments.isNonZero("magnitude_in_pixels") &&
                            (m_arguments.isNonZero("magnitude") || m_name == "scroll_at");
        const QString name = onGrid ? "magnitude" : "magnitude_in_pixels";
        GB_LET(const double magnitude, m_arguments.isNonZero(name) ? m_arguments.number(name) : onGrid ? 800 : 300);
        if (magnitude < 0)
            return badInput("A scroll's magnitude cannot be negative.");
        const int extent = direction.x() == 0 ? m_screen.height() : m_screen.width();
        GB_LET(const int notches, notchesFor(onGrid ? magnitude * extent / gridSize : magnitude));
        return actionOf(gesture::Scroll{at, direction * notches});
    }

    Result<Action> scrollDocument() const
    {
        GB_LET(const QPoint direction, m_arguments.direction("direction"));
        if (direction.x() == 0)
            return actionOf(gesture::Press{{direction.y() > 0 ? Keysym(XKB_KEY_Page_Down) : Keysym(XKB_KEY_Page_Up)}});
        GB_LET(const int notches, notchesFor(m_screen.width() / 2.0));
        return actionOf(gesture::Scroll{QRect({}, m_screen).center(), direction * notches});
    }

    Result<Action> type() const
    {
        Action action;
        const bool isLegacy = m_name == "type_text_at";
        if (isLegacy || namesPoint()) {
            GB_LET(const QPoint at, point());
            action.gestures.emplace_back(gesture::Click{at});
        }
        GB_LET(const bool clear, m_arguments.flag("clear_before_typing", isLegacy));
        if (clear) {
            action.gestures.emplace_back(gesture::Press{{XKB_KEY_Control_L, XKB_KEY_a}});
            action.gestures.emplace_back(gesture::Press{{XKB_KEY_Delete}});
        }
        GB_LET(const auto text, m_arguments.typedText("text"));
        // The legacy default follows the documentation, which is what the model was told.
        GB_LET(const bool pressEnter, m_arguments.flag("press_enter", isLegacy));
        action.gestures.emplace_back(text);
        if (pressEnter)
            action.gestures.emplace_back(gesture::Press{{XKB_KEY_Return}});
        return action;
    }

    Result<Action> keys() const
    {
        const bool isCombination = m_name == "hotkey" || m_name == "key_combination";
        const QString name = isCombination ? m_arguments.either("keys", "key") : m_arguments.either("key", "keys");
        if (namesPoint())
            return badInput("%1 takes no point, so nothing was done. Click there first.", m_name);
        if (m_name != "key_down" && m_name != "key_up")
            return m_arguments.presses(name);
        GB_LET(const Chord chord, m_arguments.chord(name));
        return actionOf(gesture::SetKeys{chord, m_name == "key_down"});
    }

    Result<Action> look() const
    {
        if (m_name == "take_screenshot")
            return actionOf(gesture::Screenshot{});
        GB_LET(const auto duration, m_arguments.seconds("seconds", maxWait, m_name == "wait" ? 1 : 5));
        return actionOf(gesture::Wait{duration});
    }

    Result<Action> browse() const
    {
        using namespace gesture;
        if (m_name == "open_web_browser")
            return actionOf(FocusBrowser{});
        if (m_name == "search")
            return actionOf(FocusBrowser{}, Press{{XKB_KEY_Control_L, XKB_KEY_k}});
        if (m_name != "navigate")
            return actionOf(FocusBrowser{},
                            Press{{XKB_KEY_Alt_L, Keysym(m_name == "go_back" ? XKB_KEY_Left : XKB_KEY_Right)}});
        GB_LET(const auto given, m_arguments.typedText("url"));
        QString url = given.text.raw().trimmed();
        if (url.isEmpty() || url.contains('\n') || url.contains('\t'))
            return badInput("\"url\" must be one line.");
        static const QRegularExpression scheme("^(https?://|file://|about:)",
                                               QRegularExpression::CaseInsensitiveOption);
        if (!scheme.match(url).hasMatch())
            url.prepend("https://");
        // Delete drops whatever the address bar has completed by itself.
        return actionOf(FocusBrowser{}, Press{{XKB_KEY_Control_L, XKB_KEY_l}}, Type{UntrustedText(url)},
                        Press{{XKB_KEY_Delete}}, Press{{XKB_KEY_Return}});
    }

    QString m_name;
    Fields m_arguments;
    QSize m_screen;
};

bool isInteractionCall(const QJsonObject &item)
{
    return item["type"] == "function_call";
}

/// The call inside a generateContent part, in JavaScript's or Python's spelling, or the item itself.
QJsonObject functionCallOf(const QJsonObject &item)
{
    return item["functionCall"].toObject(item["function_call"].toObject(item));
}

bool isFunctionCall(const QJsonObject &item)
{
    return isInteractionCall(item) || (!item.contains("type") && functionCallOf(item)["name"].isString());
}

Call parseFunctionCall(const QJsonObject &item, const Viewport &viewport)
{
    const QJsonObject function = functionCallOf(item);
    Call call{.id = UntrustedText(function["id"].toString()), .picture = Call::Picture::Always, .wantsAddress = true};
    const auto arguments = Fields(function).object(Fields(function).either("args", "arguments"));
    if (!arguments) {
        call.problem = arguments.error();
        return call;
    }
    call.take(GeminiFunction(function["name"].toString(), *arguments, viewport.screen).parse());
    call.reason = UntrustedText(arguments->value("intent").toString());
    // Any decision but the known harmless one asks.
    const QJsonObject safety = Fields(*arguments).object("safety_decision").value_or(QJsonObject());
    const bool hasDecision =
        Fields(*arguments).isFilled("safety_decision") || arguments->value("safety_decision").isObject();
    if (hasDecision && safety["decision"] != "regular")
        call.safetyFlag = UntrustedText(safety["explanation"].toString("(no reason given)"));
    return call;
}

QJsonArray functionResponse(const QJsonObject &item, const Outcome &outcome)
{
    const QJsonObject function = functionCallOf(item);
    // Browser models demand a "url". Only the guest knows the browser's, and it may not tell.
    QJsonObject response{{"url", outcome.details["url"].toString("about:blank")}};
    if (!outcome.isDone())
        response["error"] = outcome.text;
    else if (!outcome.text.isEmpty())
        response["output"] = outcome.text;
    if (!outcome.png.isEmpty())
        response["screen_settled"] = outcome.settled;
    if (outcome.safetyApproved)
        response["safety_acknowledgement"] = "true";
    // The API takes no other format than PNG here.
    const QString picture = outcome.pictureInBase64();

    if (isInteractionCall(item)) {
        QJsonArray result{QJsonObject{{"type", "text"}, {"text", QString(toJson(response))}}};
        if (!picture.isEmpty())
            result.append(QJsonObject{{"type", "image"}, {"mime_type", "image/png"}, {"data", picture}});
        QJsonObject reply{
            {"type", "function_result"}, {"call_id", item["id"]}, {"name", item["name"]}, {"result", result}};
        if (!outcome.isDone())
            reply["is_error"] = true;
        return {reply};
    }
    QJsonObject reply{{"name", function["name"]}, {"response", response}};
    if (function["id"].isString())
        reply["id"] = function["id"];
    if (!picture.isEmpty())
        reply["parts"] =
            QJsonArray{QJsonObject{{"inlineData", QJsonObject{{"mimeType", "image/png"}, {"data", picture}}}}};
    return {function == item ? reply : QJsonObject{{"functionResponse", reply}}};
}

} // namespace

Dialect geminiDialect()
{
    return {"gemini", isFunctionCall, parseFunctionCall, functionResponse, true};
}

} // namespace glovebox
