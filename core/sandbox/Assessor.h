#pragma once

#include "action/Aim.h"
#include "ocr/Focus.h"
#include "sandbox/IntentGate.h"
#include "sandbox/SandboxContext.h"

namespace glovebox {

/// The guest's word on the window that has the keyboard. It can raise a verdict or void an approval, and no more.
struct GuestFocus {
    qint64 window = 0;
    QString title;
};

/// What an action aims at, and the verdict on it.
struct Assessment {
    Decision decision;
    /// All that the rules saw.
    std::vector<Intent> intents;
    /// The grants that turned an "ask" into an "allow".
    QStringList grants;
    /// Every verdict that asks, and those that a grant answered.
    QList<Decision> questions;
    QList<Decision> granted;
    /// The questions that are put off until the action's effect leaves the sandbox.
    QList<Decision> deferred;

    Aim aim;
    /// The screen before the action. Null unless it gives input.
    QImage frame;
    /// The one with the strictest verdict first.
    std::vector<Target> targets;
    /// The first target, and not a key or a text, is what the verdict is about.
    bool targetDecides = false;

    // Read only if a rule, a judge or a person needs them.
    QString around;
    /// The host that the browser's address bar shows.
    QString site;
    GuestFocus focus;

    bool isByKeyboard() const { return aim.presses.isEmpty() && aim.releases.isEmpty(); }
    /// {"label", "around", "rect", "keyboard"}, or empty.
    QJsonObject targetJson() const;
};

/// The intent gate of one sandbox: it reads what each action aims at, and remembers what rules need of earlier ones.
class Assessor {
public:
    /// The context outlives it and its tasks.
    explicit Assessor(SandboxContext *context) : m_context(context) {}

    /// The part of an action that can be judged from the screen as it is now.
    SplitAction firstStepOf(const Action &action) const;
    /// The verdict on an action's keys, text and commands, whatever the screen shows.
    Decision judgeUnseen(const Action &action) const;
    /// With `inDetail`, all that a person or a judge is shown is read whatever the verdict.
    Task<Result<Assessment>> assess(Action action, bool inDetail);

    /// Call it as the action begins.
    void notePerforming(const Action &action, const Assessment &assessment);
    /// Call it once the screen has settled.
    void notePerformed(const Assessment &assessment);
    /// False if the agent holds the button down where no verdict has allowed it to come up.
    bool mayReleaseInPlace() const;

    /// What it knows of the guest, and a checkpoint keeps with the guest.
    struct Memory {
        QString typedLine;
        FocusClues focus;
        bool focusIsFlagged = false;
    };
    Memory memory() const { return {m_typedLine, m_focus, m_focusIsFlagged}; }
    /// Forgets all else, after a takeover or a rewind.
    void startOver(const Memory &memory);

private:
    Task<Result<std::vector<Target>>> readTargets(Aim aim, QImage frame);
    Task<> readDetails(Assessment *assessment, bool withSite);
    Task<GuestFocus> askGuestForFocus();
    /// Sets the intents, the decision and the order of the targets.
    void decide(const Action &action, Assessment &assessment) const;
    TypingState typing() const;

    SandboxContext *m_context;
    QString m_typedLine;
    FocusClues m_focus;
    /// The focus may be on a control whose press would be held, so text before Enter or space is a step of its own.
    bool m_focusIsFlagged = false;
    /// What the mouse button went down on, while it is down.
    std::optional<Target> m_pressed;
    /// Where it went down, unless letting go there has since been held or denied.
    std::optional<QPoint> m_safeRelease;
};

} // namespace glovebox
