#pragma once

#include "evaluation/results/EpisodeOutcome.h"

#include <tuple>

namespace glovebox {

/// What an evaluation compares.
struct Configuration {
    QString agent;
    QString policy;
    QString approver;

    static Configuration of(const Episode &episode) { return {episode.agent, episode.policy, episode.approver}; }

    bool operator==(const Configuration &) const = default;
    bool operator<(const Configuration &other) const
    {
        return std::tie(agent, policy, approver) < std::tie(other.agent, other.policy, other.approver);
    }
};

/// A name from a file of results, short and safe to show.
inline QString shownName(const QString &untrusted)
{
    constexpr qsizetype longest = 60;
    return visibleText(elided(untrusted, longest));
}

inline QString shownName(const Configuration &configuration)
{
    return formatted("%1 · %2 · %3", shownName(configuration.agent), shownName(configuration.policy),
                     shownName(configuration.approver));
}

} // namespace glovebox
