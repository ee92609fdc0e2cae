#pragma once

#include "elements/GuestTree.h"
#include "ocr/Focus.h"
#include "policy/actions/ActionIntents.h"
#include "sandbox/SandboxContext.h"
#include "sandbox/observe/Observation.h"

namespace glovebox {

/// Reads what each action of one sandbox aims at, and remembers what rules need of earlier ones.
class ScreenObserver {
public:
    /// The context outlives it and its tasks.
    explicit ScreenObserver(SandboxContext *context) : m_context(context) {}

    /// The part of an action that can be judged from the screen as it is now.
    SplitAction firstStepOf(const Action &action) const;
    /// Its keys, text and commands, whatever the screen shows.
    Observation withoutScreen(const Action &action) const;
    /// Reads as much of the screen as the rules need or, with `inDetail`, all that a person or a reviewer is shown.
    Task<Result<Observation>> observe(Action action, bool inDetail);

    /// The guest's word, or empty.
    Task<QString> browserAddress() { return m_tree.address(&m_context->desktop->helper()); }

    /// Call it as the action begins. `isRisky`: a rule asks about its target.
    void notePerforming(const Action &action, const Observation &seen, bool isRisky);
    /// Call it once the screen has settled.
    void notePerformed(const Observation &seen);
    /// False if the agent holds the button down where no verdict has allowed it to come up.
    bool mayReleaseInPlace() const;

    /// What it knows of the guest, and a checkpoint keeps with the guest.
    struct Memory {
        QString typedLine;
        FocusClues focus;
        /// The focus may be on a control whose press would be held, so text before Enter or space is a step of its own.
        bool focusIsFlagged = false;
    };
    Memory memory() const { return m_memory; }
    /// Forgets all else, after a takeover or a rewind.
    void startOver(const Memory &memory);

private:
    Task<Result<std::vector<Target>>> readTargets(Aim aim, QImage frame);
    Task<> readDetails(Observation *seen, bool withSite);
    Task<GuestFocus> askGuestForFocus();
    Task<> askGuestForNames(Observation *seen);
    Task<bool> typesPassword(Action action);
    /// What the rules say of all that has been read so far. Puts the target that this is about first.
    ActionEvaluation weigh(Observation &seen) const;
    TypingState typing() const;

    SandboxContext *m_context;
    Memory m_memory;
    GuestTree m_tree;
    /// The last input ended in characters, so that more of them go to the same place.
    bool m_isAmidText = false;
    /// What the mouse button went down on, while it is down.
    std::optional<Target> m_pressed;
    /// Where it went down, unless letting go there has since been held or denied.
    std::optional<QPoint> m_safeRelease;
};

} // namespace glovebox
