#pragma once

#include "policy/Policy.h"

namespace glovebox {

/// All that rules see of an action.
struct ActionFacts {
    /// Empty if it is not known.
    QString tool;
    /// Its keys, text and commands.
    std::vector<Intent> intents;
    /// It presses something that cannot be seen beforehand.
    bool pressesUnseen = false;
    /// For each control that it presses, every way to read that.
    std::vector<std::vector<Intent>> targets;
    /// The host that the browser's address bar shows, or empty.
    QString site;
    /// What the guest calls each of those controls. That can make the verdict stricter, and covers no request.
    std::vector<std::vector<Intent>> guestNames;
};

/// What else bears on its verdict.
struct ActionCircumstances {
    QList<GrantScope> grants;
    /// The verdict of a limit that it has run into, or of a halt.
    std::optional<Decision> limit;
    /// The verdict on what it carries in or out.
    std::optional<Decision> transfer;
    /// The model's safety flag is on it.
    bool isFlagged = false;
    /// The gateway would see its effect leave.
    bool isEffectVisible = false;
    /// The external reviewer's opinion, which can only raise the verdict.
    std::optional<Decision> review;
};

struct ActionEvaluation {
    Decision decision{Verdict::Allow};
    /// The verdicts that ask, and those about an effect that a grant has answered.
    QList<Decision> questions;
    QList<Decision> granted;
    /// The questions that are put off until the action's effect leaves the sandbox.
    QList<Decision> deferred;
    QList<GrantScope> usedGrants;
    /// The target that the verdict is about, if it is about none of the keys or the text.
    std::optional<size_t> decisiveTarget;
};

/// The verdict on an action. Live actions, probes and replays all get theirs here.
ActionEvaluation evaluateAction(const Policy &policy, const ActionFacts &facts,
                                const ActionCircumstances &circumstances = {});

} // namespace glovebox
