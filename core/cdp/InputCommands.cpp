#include "cdp/InputCommands.h"

#include <QJsonArray>

namespace glovebox {

namespace {

constexpr auto labelScript = R"js((() => {
  let x = %1, y = %2, at = document.elementFromPoint(x, y);
  for (let inner; at; at = inner) {
    if (at.contentDocument) {
      const box = at.getBoundingClientRect();
      x -= box.left + at.clientLeft;
      y -= box.top + at.clientTop;
    }
    inner = (at.contentDocument ?? at.shadowRoot)?.elementFromPoint(x, y);
    if (!inner || inner === at) break;
  }
  at = at?.closest("a, button, input, select, textarea, label, summary, [role=button], [role=link], [role=menuitem]") ?? at;
  const isField = at?.matches("input, select, textarea") || at?.isContentEditable;
  const own = isField ? (/^(submit|button|reset)$/.test(at.type) ? at.value : at.labels?.[0]?.innerText) : at?.innerText;
  const label = (own?.length <= 200 && own.trim()) || at?.ariaLabel || at?.alt || at?.title || at?.placeholder || "";
  return { label: label.slice(0, 200), site: location.hostname, isField: isField && !/^(submit|button|reset|image)$/.test(at.type) };
})())js";

Result<std::optional<Action>> typing(const QString &method, const QString &text)
{
    constexpr qsizetype maxLength = 100'000;
    if (text.size() > maxLength)
        return badInput("At most %1 characters can be typed at once.", maxLength);
    return actionOf(gesture::Cdp{method}, gesture::Type{UntrustedText(text)});
}

Result<std::optional<Action>> actionOfKey(const CdpMessage &command)
{
    constexpr int shiftBit = 8;
    const QJsonObject params = command.params();
    const QString text = params["text"].toString();
    if (params["type"] == "keyUp")
        return std::nullopt;
    if (!text.isEmpty() && text != "\r")
        return typing(command.method(), text);

    const int modifiers = params["modifiers"].toInt();
    QStringList names;
    for (const auto &[bit, name] : {std::pair(2, "ctrl"), {1, "alt"}, {4, "super"}, {shiftBit, "shift"}}) {
        if ((modifiers & bit) != 0)
            names += name;
    }
    const auto key = parseChord(QStringList{text.isEmpty() ? params["key"].toString() : "Return"});
    if (!key)
        return actionOf(gesture::Cdp{command.method(), "key", "press a key that has no known name"});
    // Some clients send a character's text in an event of its own.
    if (isModifier(key->last()) || (characterOf(key->last()) && (modifiers & ~shiftBit) == 0))
        return std::nullopt;
    return actionOf(gesture::Cdp{command.method()}, gesture::Press{parseChord(names).value_or(Chord()) + *key});
}

QString verbOfPress(const CdpMessage &command)
{
    const QJsonObject params = command.params();
    if (params["type"] != "mousePressed")
        return "tap";
    const QString button = params["button"].toString();
    const int count = params["clickCount"].toInt();
    return QString(count == 2  ? "double-"
                   : count > 2 ? "triple-"
                               : "") +
           (button == "right" || button == "middle" ? button + '-' : QString()) + "click";
}

} // namespace

Result<std::optional<Action>> actionOfInput(const CdpMessage &command)
{
    static const QStringList accompanying{"mouseMoved",  "mouseReleased", "touchMove", "touchEnd",
                                          "touchCancel", "dragEnter",     "dragOver",  "dragCancel"};
    const QString method = command.method();
    const QJsonObject params = command.params();
    if (method == "Input.dispatchKeyEvent")
        return actionOfKey(command);
    if (method == "Input.insertText" || method == "Input.imeSetComposition")
        return typing(method, params["text"].toString());
    if (pressedPoint(command))
        return actionOf(gesture::Cdp{method, "click", verbOfPress(command)});
    if (params["type"] == "mouseWheel" || method == "Input.synthesizeScrollGesture")
        return actionOf(gesture::Cdp{method, "scroll", "scroll the page"});
    if (params["type"] == "drop")
        return actionOf(gesture::Cdp{method, "drag", "drop what is being dragged"});
    if (method == "Input.setInterceptDrags" || accompanying.contains(params["type"].toString()))
        return std::nullopt;
    return actionOf(gesture::Cdp{method, "cdp", "send " + method});
}

std::optional<QPointF> pressedPoint(const CdpMessage &command)
{
    const QString method = command.method();
    const QJsonValue params = command.json["params"];
    const bool isTouch = method == "Input.dispatchTouchEvent" && params["type"] == "touchStart";
    if (!isTouch && method != "Input.synthesizeTapGesture" &&
        !(method.startsWith("Input.") && params["type"] == "mousePressed"))
        return std::nullopt;
    const QJsonValue point = isTouch ? params["touchPoints"][0] : params;
    return QPointF(point["x"].toDouble(), point["y"].toDouble());
}

bool releasesPress(const CdpMessage &command)
{
    const QJsonValue type = command.json["params"]["type"];
    return command.method().startsWith("Input.") && (type == "mouseReleased" || type == "touchEnd");
}

QJsonObject questionAbout(QPointF point)
{
    return {{"expression", formatted(labelScript, point.x(), point.y())}, {"returnByValue", true}, {"silent", true}};
}

void nameTarget(gesture::Cdp &press, const CdpMessage &untrustedAnswer)
{
    constexpr qsizetype maxLength = 200;
    const QJsonValue answer = untrustedAnswer.json["result"]["result"]["value"];
    const QString label = answer["label"].toString().left(maxLength).simplified();
    press.site = answer["site"].toString().left(maxLength);
    if (label.isEmpty()) {
        press.phrase += " something without a label";
    } else if (answer["isField"].toBool()) {
        // A caption such as "Reply" beside a field sends nothing.
        press.phrase += " the field " + inQuotes(label);
    } else {
        press.phrase += ' ' + inQuotes(label);
        press.text = UntrustedText(label);
    }
}

} // namespace glovebox
