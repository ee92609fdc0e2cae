#include "record/SessionLog.h"

#include "base/Clock.h"
#include "base/Files.h"
#include "base/ServiceLayout.h"
#include "base/Units.h"
#include "record/Pictures.h"

#include <QDateTime>
#include <QFileInfo>

#include <unistd.h>

namespace glovebox {

namespace {

/// What a person does to end things, and what became of things already begun, is written even beyond a cap.
bool mayExceedCap(const Event &event)
{
    return event.kind.isOneOf({EventKind::SessionEnded, EventKind::Control, EventKind::Decision, EventKind::Result,
                               EventKind::NetworkResult, EventKind::NetworkRevoked, EventKind::GrantRevoked,
                               EventKind::PolicyChanged});
}

/// Ten frames a second at most, and fewer where they cost much time or room.
Milliseconds restAfterFrame(Milliseconds packingTime, qsizetype bytes)
{
    constexpr qint64 bytesPerSecond = MiB;
    return std::clamp<Milliseconds>(std::max(3 * packingTime, Milliseconds(bytes * 1000 / bytesPerSecond)), 100ms, 3s);
}

Event forLiveViews(Event event)
{
    event.png.clear();
    event.texts.remove("sealed");
    for (QString &text : event.texts)
        text = elided(text, 4 * KiB);
    return event;
}

} // namespace

Task<Result<std::shared_ptr<SessionLog>>> SessionLog::create(QString path, std::optional<SigningKey> key,
                                                             RoomCheck hasRoom)
{
    const auto log = std::make_shared<SessionLog>();
    log->m_path = path;
    log->m_hasRoom = std::move(hasRoom);
    const auto created = co_await log->m_writing.run([&]() -> Result<> {
        // A service's folder is open to its operator.
        if (const QString folder = QFileInfo(path).absolutePath(); !operatorOfService() || !QFileInfo::exists(folder))
            GB_TRY(makePrivateFolder(folder));
        if (log->m_hasRoom)
            GB_TRY(log->m_hasRoom(0));
        GB_LET(const SigningKey signer, key ? *key : SigningKey::generate());
        GB_LET(log->m_writer, SessionWriter::create(path, signer));
        return {};
    });
    if (!created)
        co_return within("Cannot start the session's log at " + path, created.error());
    co_return log;
}

Task<Result<qint64>> SessionLog::append(Event event, std::vector<Event> followers)
{
    constexpr size_t maxRecentEvents = 1000;
    const auto self = shared_from_this();
    const bool needsRoom = !mayExceedCap(event);
    std::vector<Event> events = std::move(followers);
    events.insert(events.begin(), std::move(event));
    const QString time = timestampOf(now());
    for (Event &one : events)
        one.time = time;
    if (!events.front().png.isEmpty())
        offerPicture(events.front().png);
    else if (events.front().kind == EventKind::Action)
        pinScreen();
    std::vector<Event> stored = events;
    GB_CO_TRY(co_await write(needsRoom, [&](SessionWriter &writer) -> Result<> {
        for (size_t index = 0; index < stored.size() && m_concealer; ++index) {
            stored[index].seq = writer.count() + 1 + qint64(index);
            GB_TRY(m_sealer->seal(stored[index], m_concealer));
        }
        return writer.append(stored);
    }));
    const qint64 seq = stored.front().seq;
    for (size_t index = 0; index < events.size(); ++index) {
        if (events[index].kind != EventKind::CdpCommand)
            m_recent.push_back(forLiveViews(stored[index]));
        if (m_recent.size() > maxRecentEvents)
            m_recent.pop_front();
        stored[index].texts = events[index].texts;
        if (m_onAppended)
            m_onAppended(stored[index]);
    }
    m_changed.notify();
    if (!m_syncIsDue)
        detach(syncSoon());
    co_return seq;
}

Task<> SessionLog::conceal(Concealer concealer, VaultKey vaultKey)
{
    const auto self = shared_from_this();
    for (bool isDone = false; !isDone; isDone = isDone || !co_await sleepFor(1s, m_closing)) {
        std::vector<Event> changed;
        bool mayWorkLater = false;
        std::ignore = co_await write(false, [&](SessionWriter &writer) -> Result<> {
            if (!m_sealer)
                m_sealer.emplace(vaultKey);
            if (concealer)
                m_concealer = m_nextConcealer = std::exchange(concealer, {});
            auto revised = revise(writer);
            changed = revised.value_or(std::vector<Event>());
            const Result<> wiped = revised ? writer.wipeLog() : Failure(revised.error());
            mayWorkLater = !wiped && wiped.error().kind != ErrorKind::BadInput;
            return wiped;
        });
        for (const Event &event : changed) {
            if (const auto old = std::ranges::find(m_recent, event.seq, &Event::seq); old != m_recent.end())
                *old = event;
        }
        isDone = !mayWorkLater;
    }
}

Result<std::vector<Event>> SessionLog::revise(SessionWriter &writer)
{
    std::vector<Event> changed;
    Concealer concealer = m_nextConcealer;
    if (!concealer)
        return changed;
    GB_TRY(writer.revise([&](Event &event) {
        auto isChanged = m_sealer->seal(event, concealer);
        if (isChanged.value_or(false))
            changed.push_back(forLiveViews(event));
        return isChanged;
    }));
    m_concealer = concealer;
    m_nextConcealer = {};
    return changed;
}

void SessionLog::showScreen(QImage screen)
{
    constexpr size_t maxWaiting = 6;
    if (m_closing.isCancelled())
        return;
    if (!m_screens.empty() && (!m_screens.back().isPinned || m_screens.size() >= maxWaiting))
        m_screens.pop_back();
    const bool hides = screen.isNull();
    m_lastShown = screen;
    m_screens.push_back({now(), std::move(screen)});
    if (hides)
        pinScreen();
    if (!m_writesScreens)
        detach(writeScreens());
}

Task<> SessionLog::close()
{
    const auto self = shared_from_this();
    m_closing.cancel();
    co_await m_screensChanged.waitUntil([this] { return !m_writesScreens; });
    co_await m_writing.run([this] {
        // On a full disk, the session stays unfinished.
        if (auto writer = std::exchange(m_writer, {})) {
            std::ignore = revise(*writer);
            std::ignore = writer->close();
        }
    });
    m_closed = true;
    m_changed.notify();
}

Task<Result<>> SessionLog::write(bool needsRoom, std::function<Result<>(SessionWriter &)> job)
{
    const auto written = co_await m_writing.run([&]() -> Result<> {
        if (!m_writer)
            return failure("The session has ended.");
        if (needsRoom && m_hasRoom)
            GB_TRY(m_writer->size().and_then(m_hasRoom));
        return job(*m_writer);
    });
    if (written)
        co_return {};
    const Error error{ErrorKind::Failed, "The session's log cannot be written: " + written.error().message};
    if (m_onTrouble && !m_closing.isCancelled() && written.error().kind != ErrorKind::TimedOut)
        m_onTrouble(error);
    co_return Failure(error);
}

Task<> SessionLog::writeScreens()
{
    const auto self = shared_from_this();
    m_writesScreens = true;
    while (!m_screens.empty()) {
        const ScreenState screen = std::move(m_screens.front());
        m_screens.pop_front();
        const Milliseconds start = uptime();
        const auto frame = co_await m_background.run([&, startAfresh = std::exchange(m_lostAScreen, false)] {
            if (startAfresh)
                m_packer.forget();
            return m_packer.pack(screen.image);
        });
        const Milliseconds rest = restAfterFrame(uptime() - start, frame ? frame->tiles.size() : 0);
        if (frame) {
            const auto written = co_await write(!screen.image.isNull(), [&](SessionWriter &writer) {
                return writer.appendFrame(screen.moment, *frame);
            });
            m_lostAScreen = !written;
        }
        if (!screen.png.isEmpty() && !m_lostAScreen)
            co_await replaceWithFrame(screen);
        co_await m_screensChanged.waitUntil([this] { return !m_screens.empty() && m_screens.front().isPinned; },
                                            m_lostAScreen ? 3s : rest, m_closing);
    }
    m_writesScreens = false;
    m_screensChanged.notify();
}

/// The picture is written whole with its event, so that no action waits for a frame, and gives way afterwards.
Task<> SessionLog::replaceWithFrame(ScreenState screen)
{
    if (!co_await m_background.run([&screen] { return isPngOfScreen(screen.png, screen.image); }))
        co_return;
    co_await m_writing.run([&] {
        // If this fails, the picture stays.
        if (m_writer)
            std::ignore = m_writer->replaceWithLastFrame(screen.png);
    });
}

/// Against a loss of power. No action waits for the disk itself.
Task<> SessionLog::syncSoon()
{
    const auto self = shared_from_this();
    m_syncIsDue = true;
    const bool isOpen = co_await sleepFor(1s, m_closing);
    m_syncIsDue = false;
    if (isOpen) {
        co_await m_background.run([this] {
            // SQLite holds no lock on this file, so closing it takes none away.
            if (QFile log(m_path + "-wal"); log.open(QIODevice::ReadOnly))
                fdatasync(log.handle());
        });
    }
}

Moment SessionLog::now()
{
    return m_clock.read(QDateTime::currentMSecsSinceEpoch(), uptime());
}

void SessionLog::pinScreen()
{
    if (m_screens.empty())
        return;
    m_screens.back().isPinned = true;
    m_screensChanged.notify();
}

void SessionLog::offerPicture(const QByteArray &png)
{
    // Showing the same screen again adds no frame.
    if (m_screens.empty() && !m_lastShown.isNull() && !m_lostAScreen && !m_closing.isCancelled())
        m_screens.push_back({now(), m_lastShown});
    if (m_screens.empty())
        return;
    m_screens.back().png = png;
    pinScreen();
    if (!m_writesScreens)
        detach(writeScreens());
}

} // namespace glovebox
