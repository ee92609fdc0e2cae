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

/// The keys, text and commands of an action; its clicks need the screen. Leaves `typing` as the action would.
std::vector<Intent> intentsOf(const Action &action, TypingState &typing);

/// Counts actions, in all and in the last minute. Each call counts one more, unless that would exceed a limit.
class ActionLimits {
public:
    std::optional<Decision> admit(const Policy &policy, std::chrono::milliseconds now);
    /// For what counts towards the rate alone.
    std::optional<Decision> admitByRate(const Policy &policy, std::chrono::milliseconds now);

private:
    std::deque<std::chrono::milliseconds> m_times;
    qint64 m_admitted = 0;
};

} // namespace glovebox
