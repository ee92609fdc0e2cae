#pragma once

#include "base/Worker.h"
#include "record/Sealing.h"
#include "record/SessionClock.h"
#include "record/SessionWriter.h"

#include <deque>

namespace glovebox {

/// Writes a running sandbox's session file, on threads of its own.
class SessionLog : public std::enable_shared_from_this<SessionLog> {
public:
    /// Called on the writer's thread with the file's size; an error refuses the write.
    using RoomCheck = std::function<Result<>(qint64 size)>;

    /// Without a key, it is signed with one that is kept nowhere.
    static Task<Result<std::shared_ptr<SessionLog>>> create(QString path, std::optional<SigningKey> key = {},
                                                            RoomCheck hasRoom = {});

    /// Returns the event's `seq` once the end of this process cannot lose it. `followers` are written with it, all or
    /// none, and belong to it.
    Task<Result<qint64>> append(Event event, std::vector<Event> followers = {});

    /// Seals the passwords in the events so far and in those to come, and replaces an earlier `concealer`. It ends when
    /// no file of the session holds them any more, or the log is closed.
    Task<> conceal(Concealer concealer, VaultKey vaultKey);

    /// What the screen shows now; null hides it. Of states that follow each other quickly the last is kept, and so is
    /// the one before each event. Nothing waits for it.
    void showScreen(QImage screen);

    /// Called after each write that failed for lack of room or through the disk's fault.
    void onTrouble(std::function<void(const Error &)> handler) { m_onTrouble = std::move(handler); }

    /// Called for each event once it is written, with its passwords.
    void onAppended(std::function<void(const Event &)> handler) { m_onAppended = std::move(handler); }

    /// Leaves a single file. Later appends fail.
    Task<> close();

    /// The latest events, without pictures and with long texts cut, for live views.
    const std::deque<Event> &recent() const { return m_recent; }
    bool isClosed() const { return m_closed; }
    /// Notified after each append, and on closing.
    const Notifier &changed() const { return m_changed; }

private:
    struct ScreenState {
        Moment moment = 0;
        QImage image;
        /// An event followed it, so it is neither replaced nor delayed.
        bool isPinned = false;
        /// That event's picture, which usually shows just this.
        QByteArray png;
    };

    /// Runs `job` on the writer's thread.
    Task<Result<>> write(bool needsRoom, std::function<Result<>(SessionWriter &)> job);
    /// On the writer's thread. Returns the events that changed, with their texts cut.
    Result<std::vector<Event>> revise(SessionWriter &writer);
    Task<> writeScreens();
    Task<> syncSoon();
    Moment now();
    void pinScreen();
    void offerPicture(const QByteArray &png);
    Task<> replaceWithFrame(ScreenState screen);

    QString m_path;
    SessionClock m_clock;
    /// Used on `m_writing` alone.
    std::optional<SessionWriter> m_writer;
    RoomCheck m_hasRoom;
    /// Used on `m_writing` alone.
    std::optional<EventSealer> m_sealer;
    Concealer m_concealer;
    /// Has yet to see the events so far.
    Concealer m_nextConcealer;
    /// Used on `m_background` alone.
    FramePacker m_packer;

    std::function<void(const Error &)> m_onTrouble;
    std::function<void(const Event &)> m_onAppended;
    std::deque<ScreenState> m_screens;
    QImage m_lastShown;
    bool m_writesScreens = false;
    bool m_lostAScreen = false;
    Notifier m_screensChanged;
    bool m_syncIsDue = false;
    CancelToken m_closing;
    std::deque<Event> m_recent;
    bool m_closed = false;
    Notifier m_changed;
    Worker m_writing;
    Worker m_background;
};

} // namespace glovebox
