#include "sandbox/observe/Observation.h"

#include <QJsonArray>

namespace glovebox {

ActionFacts Observation::facts() const
{
    ActionFacts facts{tool, intents, aim.activatesUnseen, {}, site};
    for (const ObservedTarget &target : targets) {
        std::vector<Intent> &readings = facts.targets.emplace_back();
        facts.guestNames.emplace_back();
        if (!target.guestName.isEmpty())
            facts.guestNames.back().emplace_back(ClickIntent{target.guestName, target.around});
        if (target.label.isEmpty())
            readings.emplace_back(ClickIntent{});
        for (const QString &label : QStringList{target.label} + target.alternatives) {
            if (!label.isEmpty())
                readings.emplace_back(ClickIntent{label, target.around});
            // The guest's title is judged beside what the host read, never in its place.
            if (!label.isEmpty() && !focus.title.isEmpty())
                readings.emplace_back(ClickIntent{label, focus.title});
        }
    }
    return facts;
}

QJsonObject Observation::targetJson() const
{
    if (targets.empty())
        return {};
    const QRect &bounds = targets.front().bounds;
    return {{"label", targets.front().label},
            {"around", targets.front().around},
            {"rect", QJsonArray{bounds.x(), bounds.y(), bounds.width(), bounds.height()}},
            {"keyboard", isByKeyboard()}};
}

} // namespace glovebox
