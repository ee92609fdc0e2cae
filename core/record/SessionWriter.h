#pragma once

#include "record/Chain.h"
#include "record/Database.h"
#include "record/Event.h"
#include "record/Frames.h"
#include "record/SigningKey.h"

#include <vector>

namespace glovebox {

/// Writes a new session file, and blocks while it does. Each call leaves the file whole and signed, and one that fails
/// leaves it as it was.
class SessionWriter {
public:
    /// `path` must be absent or empty. A new file is private, and root gives it to the owner of its folder.
    static Result<SessionWriter> create(const QString &path, SigningKey key);

    /// Returns the event's `seq`. Its time is now unless it has one, and never before that of the last.
    Result<qint64> append(Event event);
    /// All or none. Those after the first belong to it. Fills in what the log sets.
    Result<> append(std::vector<Event> &events);

    /// Gives `change` every event in order, without its picture. Those that it changes are replaced, and the chain is
    /// signed anew. What they held stays in the write-ahead log until wipeLog() succeeds.
    Result<> revise(const std::function<Result<bool>(Event &)> &change);
    /// Fails while a reader is in the way.
    Result<> wipeLog();

    /// What the screen showed from `moment` on; null while it is hidden. An unchanged screen adds nothing.
    Result<> appendScreen(Moment moment, const QImage &screen);
    /// For a caller that packs on another thread.
    Result<> appendFrame(Moment moment, const PackedFrame &frame);
    /// Lets the last frame stand in for a picture, which must be a PNG of the same pixels. One that no event has, or
    /// that a frame already stands in for, changes nothing.
    Result<> replaceWithLastFrame(const QByteArray &png);

    /// Signs that nothing follows, and leaves a single file. A writer that is only destroyed leaves it unfinished.
    Result<> close();

    qint64 count() const { return m_head.count; }
    /// In bytes, once its write-ahead log has been merged.
    Result<qint64> size();

private:
    SessionWriter(Database database, SigningKey key) : m_database(std::move(database)), m_key(std::move(key)) {}

    /// Runs `insert`, which moves the head on, and signs the new head in the same transaction.
    Result<> extend(const std::function<Result<>(Head &)> &insert);
    Result<> insertEvent(Event &event, Head &head);
    /// Returns the column `texts`.
    Result<QByteArray> insertTexts(Event &event);
    Result<QMap<QString, QString>> readTexts(const QJsonObject &hashes);

    Database m_database;
    SigningKey m_key;
    Head m_head;
    FramePacker m_packer;
    Moment m_lastEvent = 0;
    Moment m_lastFrame = 0;
};

} // namespace glovebox
