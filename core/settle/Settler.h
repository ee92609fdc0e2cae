#pragma once

#include "guest/GuestHelper.h"
#include "screen/Screen.h"
#include "settle/LoadTracker.h"

namespace glovebox {

/// Finds the moment at which an agent should see the screen: at once if nothing more is coming, later if something is.
/// A guest that lies gets an early or a late picture of itself, as it could by drawing late.
class Settler {
public:
    struct Rest {
        QImage frame;
        bool isSettled = false;
        /// For the agent, if it is known that more is coming.
        QString remark;
    };

    /// Both outlive it.
    Settler(Screen *screen, GuestHelper *helper) : m_screen(screen), m_helper(helper) {}

    /// Where the gateway notes the guest's requests.
    const std::shared_ptr<LoadTracker> &loads() const { return m_loads; }

    /// Hold the result from before the input until after afterInput().
    [[nodiscard]] std::shared_ptr<void> beginInput();
    /// `cancel` ends the wait, and not the picture. `slowness` multiplies how long loading and a busy guest are waited
    /// for.
    Task<Result<Rest>> afterInput(CancelToken cancel, int slowness = 1);
    /// Waits only for a screen that is changing just now.
    Task<Result<Rest>> beforeLook();

private:
    /// As the helper's `rest` tells it. `Idle` also stands for no word at all.
    enum class Guest { Asleep, Idle, Busy, Starting };

    Task<Guest> askGuest(CancelToken cancel);
    QString remarkOn(Guest guest) const;

    Screen *m_screen;
    GuestHelper *m_helper;
    std::shared_ptr<LoadTracker> m_loads = std::make_shared<LoadTracker>();
    Milliseconds m_inputAt{0};
    /// The guest was still busy when the last wait ended, and may be so for good.
    bool m_isRestless = false;
};

} // namespace glovebox
