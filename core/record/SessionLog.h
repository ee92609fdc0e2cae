#pragma once

#include "base/Worker.h"
#include "record/Database.h"
#include "record/Event.h"

#include <deque>
#include <vector>

namespace glovebox {

/// Writes one session's file, on a thread of its own.
class SessionLog : public std::enable_shared_from_this<SessionLog> {
public:
    static Task<Result<std::shared_ptr<SessionLog>>> create(QString path);

    /// Returns the event's `seq` once it is on the disk. `followers` are written with it, all or none, and belong to
    /// it.
    Task<Result<qint64>> append(Event event, std::vector<Event> followers = {});

    /// Leaves a single file. Later appends fail.
    Task<> close();

    /// The latest events, without pictures and with long texts cut, for live views.
    const std::deque<Event> &recent() const { return m_recent; }
    bool isClosed() const { return m_closed; }
    /// Notified after each append, and on closing.
    const Notifier &changed() const { return m_changed; }

private:
    Result<> write(std::vector<Event> &events);
    void remember(Event event);

    /// Used on the worker alone.
    std::optional<Database> m_database;
    std::deque<Event> m_recent;
    bool m_closed = false;
    Notifier m_changed;
    Worker m_worker;
};

} // namespace glovebox
