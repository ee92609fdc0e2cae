#pragma once

#include <QJsonArray>
#include <QPoint>
#include <QSize>

#include <vector>

namespace glovebox {

/// Events for the VM's keyboard and tablet, in the form of QEMU's input-send-event.
///
/// Input does not go through VNC: that rounds the pointer's position down twice, delays every key by 10 ms, keeps
/// Ctrl+Alt+digit for itself and lacks the side buttons.
class InputEvents {
public:
    /// `code` is a PC scancode, with 0x80 set in place of an 0xe0 prefix.
    void key(int code, bool down);
    /// QEMU's names: left, middle, right, side, extra, wheel-up, wheel-down.
    void button(const QString &name, bool down);
    /// The guest's kernel drops a position equal to the last, even if a program has moved the pointer since.
    /// Two moves whose `parity` differs never are equal.
    void move(QPoint to, QSize screen, bool parity);

    /// The same events, in the smallest groups that belong together: a move, one transition, or a key's tap, which a
    /// pause in the middle could turn into a repeat.
    std::vector<InputEvents> steps() const;

    /// Presses and releases, which the guest's helper counts too.
    int transitions() const { return m_transitions; }
    const QJsonArray &toJson() const { return m_events; }

private:
    QJsonArray m_events;
    int m_transitions = 0;
};

} // namespace glovebox
