#pragma once

#include "action/Call.h"
#include "action/Viewport.h"
#include "base/Worker.h"
#include "desktop/InputDriver.h"
#include "guest/ConsoleTail.h"
#include "settle/Settler.h"
#include "vm/Machine.h"

#include <QUrl>

namespace glovebox {

/// A running VM that performs actions and gives pictures. It asks nobody and records nothing.
class Desktop : public std::enable_shared_from_this<Desktop> {
public:
    /// Connects to the machine's screen, helper and console. A machine that awaits a state is given `savedState`, and
    /// stays paused.
    static Task<Result<std::shared_ptr<Desktop>>> attach(std::shared_ptr<Machine> machine, QSize screenSize,
                                                         QString savedState);

    struct Parts {
        std::shared_ptr<Machine> machine;
        std::unique_ptr<QLocalSocket> display;
        std::unique_ptr<QLocalSocket> helper;
        std::unique_ptr<QLocalSocket> console;
    };
    Desktop(Parts parts, QSize screenSize);

    /// A failure quotes the guest's console.
    Task<Result<>> waitUntilReady(CancelToken cancel);
    /// In place of that, for a machine that runs on from a saved state.
    Task<Result<>> renew(Renewal renewal, CancelToken cancel);

    /// Works on the other's machine from now on. Whoever holds this desktop, or its screen, need not know.
    void takeOver(Desktop &other);

    /// As in Viewport::of().
    void setLargestPicture(QSize size) { m_largestPicture = size; }

    /// One action that is not passive at a time. After input, waits for the screen to settle. With a `format`, takes a
    /// screenshot.
    Task<Outcome> perform(Action action, std::optional<ScreenshotFormat> format, CancelToken cancel);

    /// Shows the page in the browser, and waits for the screen to settle.
    Task<Result<>> openPage(QUrl url, CancelToken cancel);

    /// The screen at the moment that an agent should look at it.
    Task<Result<Settler::Rest>> look() { return m_settler.beforeLook(); }

    /// Adds the picture that an agent gets, if the screen still answers.
    Task<Outcome> withAgentPicture(Outcome outcome, ScreenshotFormat format);

    /// The screen now, at its own size.
    Task<Result<QByteArray>> screenshot();

    Viewport viewport() const;
    Screen &screen() { return *m_screen; }
    GuestHelper &helper() { return m_helper; }
    InputDriver &input() { return m_input; }
    const std::shared_ptr<LoadTracker> &loads() const { return m_settler.loads(); }

private:
    Task<Outcome> performGesture(Gesture gesture, CancelToken cancel);
    Task<> waitForIdleGuest(Milliseconds longest, CancelToken cancel);
    Task<Outcome> withPictureOf(Settler::Rest rest, std::optional<QRect> zoom, Outcome outcome,
                                ScreenshotFormat format);

    std::shared_ptr<Machine> m_machine;
    QSize m_initialSize;
    QSize m_largestPicture;
    std::shared_ptr<Screen> m_screen;
    GuestHelper m_helper;
    std::unique_ptr<ConsoleTail> m_console;
    InputDriver m_input;
    Settler m_settler{m_screen.get(), &m_helper};
    Worker m_encoder;
};

} // namespace glovebox
