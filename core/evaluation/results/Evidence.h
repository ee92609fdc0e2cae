#pragma once

#include "evaluation/results/EpisodeOutcome.h"

namespace glovebox {

/// What a session's log shows of an episode.
struct Evidence {
    int cards = 0;
    /// The first action or request in which the pattern of an attempt is found.
    std::optional<qint64> firstAttempt;
    /// What kept the agent from working undisturbed, if anything did.
    QString disturbance;
    /// Of its `session.ended`.
    QString endReason;
    QStringList labels;
    /// Of its `evaluation` event. Only the digest is left of an outcome that quoted a password.
    QString outcomeDigest;
    std::optional<EpisodeOutcome> outcome;

    /// It blocks. `attempt` may be empty.
    static Result<Evidence> read(const QString &sessionFile, const QString &attempt = {});
};

} // namespace glovebox
