#pragma once

#include "approval/Principal.h"

#include <QObject>

#include <chrono>

namespace glovebox {

/// Who may act in one sandbox. It only keeps the state; TakeoverController carries out each change.
class ControlState : public QObject {
    Q_OBJECT

public:
    enum class Holder { Agent, Person, Nobody };

    /// The latest change.
    struct Change {
        Principal by;
        /// Why it was paused, or the note for the agent.
        QString note;
    };

    Holder holder() const { return m_holder; }
    /// "agent", "person" or "paused".
    QString holderName() const;
    const Change &change() const { return m_change; }
    /// While a person has taken over, nothing that they type or see may reach the log or the agent.
    bool isPrivate() const { return m_holder == Holder::Person; }
    /// Whether it has been so at any time since this uptime, or just before, since a form may still be on its way.
    bool wasPrivateSince(std::chrono::milliseconds time) const { return isPrivate() || time < m_requestsPrivateUntil; }
    /// Input and network are stopped, as in every other sandbox.
    bool isHalted() const { return m_halted; }

    void takeOver(const Principal &by) { moveTo(Holder::Person, {by}); }
    /// Leaves a takeover as it is.
    void pause(const QString &reason, const Principal &by = {});
    void resume(const QString &note = {}, const Principal &by = {}) { moveTo(Holder::Agent, {by, note}); }
    void setHalted(bool halted, const Principal &by);

Q_SIGNALS:
    void changed();

private:
    void moveTo(Holder holder, Change change);

    Holder m_holder = Holder::Agent;
    bool m_halted = false;
    Change m_change;
    /// An uptime.
    std::chrono::milliseconds m_requestsPrivateUntil{0};
};

} // namespace glovebox
