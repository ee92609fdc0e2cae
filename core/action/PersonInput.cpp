#include "action/PersonInput.h"

#include <algorithm>

namespace glovebox {

namespace {

Result<std::optional<Gesture>> buttonEvent(const QString &name, bool down)
{
    if (name == "left")
        return gesture::SetButton{.down = down};
    if (name != "right" && name != "middle")
        return badInput("A button is left, middle or right.");
    // Only the left button can be held.
    if (!down)
        return std::nullopt;
    return gesture::Click{.button = name == "right" ? Button::Right : Button::Middle};
}

Result<std::optional<Gesture>> personEvent(const QJsonObject &event, QSize screen)
{
    constexpr int maxNotches = 100;
    constexpr qsizetype maxTextLength = 10'000;
    const bool down = event["down"].toBool();
    if (event.contains("move")) {
        return gesture::Move{{std::clamp(event["move"][0].toInt(), 0, screen.width() - 1),
                              std::clamp(event["move"][1].toInt(), 0, screen.height() - 1)}};
    }
    if (event.contains("button"))
        return buttonEvent(event["button"].toString(), down);
    if (event.contains("wheel"))
        return gesture::Scroll{.notches = {0, std::clamp(event["wheel"].toInt(), -maxNotches, maxNotches)}};
    if (event.contains("key")) {
        const auto chord = parseChord(QStringList{event["key"].toString()});
        if (!chord)
            return badInput("A key has an unknown name.");
        return gesture::SetKeys{*chord, down};
    }
    const QString text = event["text"].toString();
    const auto isControl = [](QChar one) {
        return one.category() == QChar::Other_Control && one != '\n' && one != '\t';
    };
    if (text.isEmpty() || text.size() > maxTextLength || std::ranges::any_of(text, isControl))
        return badInput("An event has move, button, wheel, key, or a text of up to %1 printable characters.",
                        maxTextLength);
    return gesture::Type{UntrustedText(text)};
}

} // namespace

Result<std::vector<Gesture>> parsePersonInput(const QJsonArray &events, QSize screen)
{
    constexpr qsizetype maxEvents = 1000;
    if (events.size() > maxEvents)
        return badInput("At most %1 events can be sent at once.", maxEvents);
    std::vector<Gesture> gestures;
    for (const auto &event : events) {
        GB_LET(const std::optional<Gesture> gesture, personEvent(event.toObject(), screen));
        if (gesture)
            gestures.push_back(*gesture);
    }
    return gestures;
}

} // namespace glovebox
