#pragma once

#include "action/Action.h"
#include "policy/Policy.h"

#include <deque>

namespace glovebox {

/// The keyboard as rules see it between actions.
struct TypingState {
    Chord held;
    /// What has been typed since the last Return or click.
    QString line;
};

/// Everything that an action aims at. Leaves `typing` as the action would.
std::vector<Intent> intentsOf(const Action &action, TypingState &typing);

/// The strictest decision on anything that the action aims at.
Decision judge(const Policy &policy, const Action &action, TypingState typing);

/// Counts the actions of the last minute.
class ActionRate {
public:
    /// Counts one more, unless that would exceed the policy's limit.
    std::optional<Decision> admit(const Policy &policy, std::chrono::milliseconds now);

private:
    std::deque<std::chrono::milliseconds> m_times;
};

} // namespace glovebox
