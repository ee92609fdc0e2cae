#pragma once

#include "exchange/SessionTimeline.h"
#include "policy/Policy.h"

namespace glovebox {

/// One recorded action, connection, request or transfer, judged again.
struct Rejudged {
    const TimelineEntry *entry = nullptr;
    /// What the policy of the time said, before any person did. Nothing for an imported action.
    std::optional<Decision> was;
    Decision now;
    /// What the log lacks that could change `now`, in a sentence. Empty if nothing.
    QString doubt;

    /// What had no verdict was performed, and so counts as allowed.
    bool isChanged() const { return now.verdict != (was ? was->verdict : Verdict::Allow); }
    QJsonObject toJson() const;
};

/// Judges all of a session in order, with the code that judges live traffic. Nothing is resolved, dialled or run.
/// Each step is judged as it was recorded, whatever the steps before it would have come to.
std::vector<Rejudged> replayPolicy(const Policy &policy, const SessionTimeline &timeline);

} // namespace glovebox
