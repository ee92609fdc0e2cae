#pragma once

#include "base/Clock.h"

#include <QHash>
#include <QSet>

#include <list>
#include <memory>

namespace glovebox {

/// The guest's requests whose answers will change its screen. Polls, streams and held requests are not among them.
class LoadTracker : public std::enable_shared_from_this<LoadTracker> {
public:
    /// `Script` is whatever else a program asks for, and the only kind that can be a poll. `Aside` is a stream or a
    /// beacon.
    enum class Kind { Page, PagePart, Script, Handshake, Aside };

    struct Load {
        Kind kind = Kind::Handshake;
        /// The method, the host and the path.
        QByteArray place;
        /// The query and the start of the body.
        QByteArray details;

        // The tracker sets these.
        std::chrono::milliseconds start{0};
        bool isAwaited = false;
        bool isHeld = false;
    };
    /// It is in flight until the last copy goes.
    using Ticket = std::shared_ptr<Load>;

    /// `Overdue`: something is unanswered, but has been so for too long to wait on.
    enum class State { Quiet, Overdue, Loading };

    explicit LoadTracker(Clock clock = uptime) : m_clock(std::move(clock)) {}

    Ticket begin(Load load);
    /// Its time starts again once a person has answered.
    void setHeld(const Ticket &ticket, bool isHeld);

    /// What begins between these two is taken for the input's effect.
    void beginInput();
    void endInput() { m_isInputUnderWay = false; }

    State state() const;
    /// Changes whenever something that is awaited begins or ends.
    qint64 version() const { return m_version; }

private:
    bool isPoll(const Load &load);
    void end(std::list<Load>::iterator load);

    Clock m_clock;
    std::list<Load> m_loads;
    qint64 m_version = 0;
    bool m_isInputUnderWay = false;
    // By hash, so that a guest's words take no room.
    QSet<size_t> m_askedSinceInput;
    QSet<size_t> m_polls;
    /// When a slow request to each place, which no input had caused, last ended.
    QHash<size_t, std::chrono::milliseconds> m_longPollEnds;
};

} // namespace glovebox
