#include "action/Action.h"

#include <algorithm>

namespace glovebox {

namespace {

template <typename... Kinds>
bool isOneOf(const Gesture &one)
{
    return (std::holds_alternative<Kinds>(one) || ...);
}

} // namespace

const QMap<QString, Button> &buttonsByName()
{
    static const QMap<QString, Button> buttons{{"left", Button::Left},
                                               {"middle", Button::Middle},
                                               {"right", Button::Right},
                                               {"back", Button::Back},
                                               {"forward", Button::Forward}};
    return buttons;
}

QString Action::tool() const
{
    using namespace gesture;
    const Gesture &first = gestures.front();
    if (isOneOf<Shell, RestartShell>(first))
        return "bash";
    if (isOneOf<Edit>(first))
        return "editor";
    if (isOneOf<RunCode>(first))
        return "run_code";
    if (isOneOf<Cdp>(first))
        return "cdp";
    if (const auto *carry = std::get_if<Carry>(&first))
        return carry->path ? "files" : "clipboard";
    return isOneOf<Claim>(first) ? "" : "computer";
}

bool Action::givesInput() const
{
    return tool() == "computer" && !isPassive();
}

bool Action::isPassive() const
{
    using namespace gesture;
    return std::ranges::all_of(gestures, isOneOf<Screenshot, Zoom, FindPointer, ReadScreen, Wait, Claim>);
}

} // namespace glovebox
