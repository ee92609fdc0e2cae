#pragma once

#include "action/Action.h"
#include "desktop/InputPort.h"

namespace glovebox {

/// Turns gestures into key and pointer events, and knows what is held down. One gesture at a time.
/// Long texts go through the guest's helper, and what the virtual hardware lacks: other alphabets, the sideways wheel.
class InputDriver {
public:
    InputDriver(InputPort::Sender send, GuestHelper *helper, QSize screen);

    /// Under another layout the keyboard's keys give other characters than the rules saw, so the helper types them all.
    void setUsLayout(bool isUs) { m_state.hasUsLayout = isUs; }

    /// Call it before each action.
    Task<> begin(QSize screen, CancelToken cancel);

    Task<Result<>> perform(const gesture::Move &move);
    Task<Result<>> perform(const gesture::Click &click);
    Task<Result<>> perform(gesture::SetButton button);
    Task<Result<>> perform(const gesture::Drag &drag);
    Task<Result<>> perform(const gesture::Scroll &scroll);
    Task<Result<>> perform(gesture::Type type);
    Task<Result<>> perform(gesture::Press press);
    Task<Result<>> perform(gesture::SetKeys keys);

    /// Lets go of every key and button.
    Task<> releaseAll();

    /// What the guest has been told.
    struct State {
        QPoint pointer;
        Chord heldKeys;
        bool buttonHeld = false;
        bool hasUsLayout = true;
    };
    State state() const { return m_state; }
    /// For a guest that was saved in that state. Nothing is sent.
    void assume(const State &state) { m_state = state; }

    QPoint pointer() const { return m_state.pointer; }
    const Chord &heldKeys() const { return m_state.heldKeys; }
    bool isHolding() const { return !m_state.heldKeys.isEmpty() || m_state.buttonHeld; }
    bool isButtonHeld() const { return m_state.buttonHeld; }
    bool isConfirmed() const { return m_port.isConfirmed(); }

private:
    using Work = std::function<Task<Result<>>()>;

    /// Presses and releases what it takes for exactly `keys` to be down.
    Task<Result<>> holdExactly(Chord keys);
    Task<Result<>> whileHolding(Chord keys, Work work);
    Task<Result<>> moveTo(std::optional<QPoint> point);
    Task<Result<>> setLeftButton(bool down);
    Task<Result<>> tapButton(QString name, int times);
    Task<Result<>> clickAt(gesture::Click click);
    Task<Result<>> dragAlong(gesture::Drag drag);
    Task<Result<>> turnWheel(gesture::Scroll scroll);
    Task<Result<>> holdWithRepeat(Chord keys, Milliseconds duration);
    Task<Result<>> pause(Milliseconds duration);
    /// Each types a start of `text`, and adds what arrived to `m_typed`.
    Task<Result<>> typeOnKeyboard(std::u32string_view text);
    Task<Result<>> typeThroughHelper(std::u32string_view text);
    Task<Result<Message>> askHelper(QString method, QJsonObject params);
    Result<> checkNotCancelled() const;

    InputPort m_port;
    GuestHelper *m_helper;
    QSize m_screen;
    CancelToken m_cancel;
    State m_state;
    bool m_moveParity = false;
    size_t m_typed = 0;
};

} // namespace glovebox
