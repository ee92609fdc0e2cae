#pragma once

#include "action/Aim.h"
#include "ocr/Target.h"
#include "policy/actions/ActionEvaluation.h"

namespace glovebox {

/// The guest's word on the window that has the keyboard. It can raise a verdict or void an approval, and no more.
struct GuestFocus {
    qint64 window = 0;
    QString title;
};

struct ObservedTarget : Target {
    /// The text near it, if that was read.
    QString around;
    /// What the guest calls it, if the host can read no label. It can raise a verdict, and no more.
    QString guestName;
};

/// What an action aims at, as the host sees it just before.
struct Observation {
    QString tool;
    /// Its keys, text and commands.
    std::vector<Intent> intents;
    Aim aim;
    /// Null unless the action gives input.
    QImage frame;
    /// The one with the strictest verdict first.
    std::vector<ObservedTarget> targets;
    /// The guest says that its first characters go into a password field.
    bool typesPassword = false;

    // Read only if a rule, a reviewer or a person needs them.
    /// The host that the browser's address bar shows.
    QString site;
    GuestFocus focus;

    bool isByKeyboard() const { return aim.presses.isEmpty() && aim.releases.isEmpty(); }
    ActionFacts facts() const;
    /// {"label", "around", "rect", "keyboard"} of the first target, or empty.
    QJsonObject targetJson() const;
};

} // namespace glovebox
