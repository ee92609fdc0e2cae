#include "action/ScreenText.h"

#include "action/Tools.h"

#include <limits>

namespace glovebox {

Result<Action> parseReadScreen(const Fields &input)
{
    constexpr qsizetype maxQueryLength = 200;
    GB_TRY(input.refuseUnread({"query", "max_chars", "ocr"},
                              {"text", "search", "filter", "limit", "max_tokens", "region", "selector", "ref"}));
    GB_LET(const QString query, input.text("query", ""));
    if (query.size() > maxQueryLength)
        return badInput("\"query\" has at most %1 characters.", maxQueryLength);
    GB_LET(const int maxLength, input.integer("max_chars", 500, 50'000, 4000));
    GB_LET(const bool fromPixels, input.flag("ocr", false));
    return actionOf(gesture::ReadScreen{UntrustedText(query), maxLength, fromPixels});
}

Result<Action> parseWithReference(const QString &action, QJsonObject input, const Viewport &viewport)
{
    const Fields fields(input);
    if (!action.endsWith("_click") && !QStringList{"mouse_move", "scroll", "type"}.contains(action))
        return badInput("%1 takes no \"ref\", so nothing was done. The clicks, mouse_move, scroll and type do.",
                        action);
    if (fields.isNonZero("coordinate") || fields.isNonZero("x") || fields.isNonZero("y"))
        return badInput("Nothing was done: give \"ref\" or \"coordinate\", and not both.");
    GB_LET(const int reference, fields.integer("ref", 1, std::numeric_limits<int>::max()));
    // Any point gives the action its shape, and aimedAt() replaces it.
    input.remove("ref");
    input["coordinate"] = QJsonArray{1, 1};
    GB_LET(Action parsed, parseComputerAction(action, Fields(input), viewport));
    parsed.reference = reference;
    return parsed;
}

Action aimedAt(Action action, QPoint point)
{
    std::visit(Overloaded{[point](gesture::Move &move) { move.to = point; },
                          [point](gesture::Click &click) { click.at = point; },
                          [point](gesture::Scroll &scroll) { scroll.at = point; }, [](auto &) {}},
               action.gestures.front());
    action.reference.reset();
    return action;
}

} // namespace glovebox
