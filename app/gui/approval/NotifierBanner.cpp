#include "approval/NotifierBanner.h"

#include "base/Json.h"
#include "engine/Subscription.h"

namespace glovebox {

NotifierBanner::NotifierBanner(EngineLink &engine) : Banner("notifierBanner", Shape::Strip)
{
    addCloseButton();
    const auto onListing = [this](const Message &update, bool) {
        showProblems(toStringList(update.json["problems"]).join('\n'));
    };
    new Subscription(engine, "device.watch", {}, onListing, this);
    connect(&engine, &EngineLink::stateChanged, this, [this, &engine] {
        if (!engine.link({})->isConnected())
            showProblems({});
    });
}

void NotifierBanner::showProblems(const QString &problems)
{
    constexpr qsizetype maxLength = 600;
    // Once closed, it comes back only with news.
    if (std::exchange(m_problems, problems) == problems)
        return;
    if (problems.isEmpty())
        hide();
    else
        say(elided(problems, maxLength), Tone::Warning);
}

} // namespace glovebox
