#pragma once

#include "exchange/SessionTimeline.h"
#include "vault/Boxes.h"

namespace glovebox {

/// What a rerun does about one entry of a session.
struct RerunStep {
    const TimelineEntry *entry = nullptr;
    /// Why it is not repeated, in a sentence. Empty if it is.
    QString skipped;
    /// To be performed in this order, each as Description::gestures. For a skipped action, they let go of what its
    /// refusal let go of.
    std::vector<QJsonArray> actions;
    /// The model asked for a person's confirmation, so the rerun asks again.
    bool needsConfirmation = false;
    /// For what the operator did: a method of the operator protocol, and its parameters but for "id".
    QString method;
    QJsonObject params;
};

/// A step for everything that acted on the guest, or tried to. Those with a password need the vault's `keys`; their
/// entries stay without it.
std::vector<RerunStep> planRerun(const SessionTimeline &timeline, bool withOperatorCommands,
                                 const std::optional<KeyPair> &keys = {});

} // namespace glovebox
