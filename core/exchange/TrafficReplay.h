#pragma once

#include "exchange/SessionTimeline.h"
#include "policy/Policy.h"

#include <algorithm>

namespace glovebox {

/// As `now` and `doubt` in Rejudged.
struct Judged {
    Decision decision;
    QString doubt;
};

template <typename Predicate>
bool hasRule(const Policy &policy, RuleKind kind, Predicate wanted)
{
    return std::ranges::any_of(policy.settings().rules,
                               [&](const Rule &rule) { return rule.kind == kind && wanted(rule); });
}

/// Judges a session's connections and requests again, in order.
class TrafficReplay {
public:
    /// With the policy `ofTheTime`, which may be null, `was` is corrected to what that said before any person did.
    Judged judge(const Policy &policy, const Policy *ofTheTime, const TimelineEntry &entry, Decision &was);

private:
    CallCounts m_calls;
    CallCounts m_callsOfTheTime;
};

} // namespace glovebox
