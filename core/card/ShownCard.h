#pragma once

#include "approval/Approval.h"

namespace glovebox {

/// A card as the approvers' page draws it, and as a passkey signs it. The same approval always gives the same.
struct ShownCard {
    /// JSON on one line, as in docs/reference/session-format.md. Its texts are visible.
    QString text;
    /// False if it was too long, and has little more than its headline.
    bool isWhole = true;

    static ShownCard of(const Approval &approval);
};

} // namespace glovebox
