#pragma once

#include "base/Home.h"
#include "record/Database.h"
#include "record/Event.h"

#include <QRect>

namespace glovebox {

/// A word that was read on the screen.
struct ScreenWord {
    QString text;
    QRect rect;
};
using ScreenLine = QList<ScreenWord>;

struct SearchHit {
    QString session;
    Moment moment = 0;
    /// For text on the screen, the last event before it.
    qint64 seq = 0;
    /// The event's kind, or "screen".
    QString kind;
    /// The name of the event's text that holds it.
    QString field;
    /// Someone else's text, on one line. What was sought is `length` characters from `start`.
    QString snippet;
    qsizetype start = 0;
    qsizetype length = 0;
    /// In the screen's pixels; null unless it was on the screen.
    QRect rect;

    /// One line of `search --json`.
    QJsonObject toJson() const;
};

struct SearchQuery {
    /// Found anywhere, also inside a word, in any case and with any spacing. No character has a special meaning.
    QString text;
    /// Empty for all.
    QString session;
    qint64 limit = 200;
};

struct SearchResult {
    /// The newest session first, and within one by time.
    QList<SearchHit> hits;
    bool hasMore = false;
    /// How many sessions have screens that were not read yet.
    qint64 unread = 0;
};

/// How far a session's screens have been read.
struct ReadingProgress {
    QString session;
    /// What was read last; 0 at first.
    Moment moment = 0;
    /// What was on the screen then, for the reader's own use.
    QByteArray notes;
    /// Which state of the file this is about.
    QString stamp;
};

/// One FTS5 index over all of an installation's sessions. It is made here from the session files, and is no part of
/// them: nobody else's index is ever used, and deleting it loses nothing. Several processes may use it at once, and
/// every call blocks.
class SearchIndex {
public:
    static Result<SearchIndex> open(const Home &home);
    static QString folderIn(const Home &home) { return home.data + "/search"; }
    static void discard(const Home &home);
    /// Leaves no trace of sessions whose files are gone, if need be by deleting the index.
    static void purge(const Home &home);

    /// Leaves no trace of what a session held before its passwords were sealed, if need be by deleting the index.
    static void forgetRevised(const Home &home, const QString &id);

    /// Takes in the events that are new, and drops sessions that are gone.
    Result<> refresh();
    /// Refreshes first.
    Result<SearchResult> search(const SearchQuery &query);

    /// The sessions with screens to read, the newest first.
    Result<QList<ReadingProgress>> unread();
    /// Adds the lines that appeared at `after.moment`. Does nothing if another reader got past `before` first.
    Result<> addReading(const ReadingProgress &before, const ReadingProgress &after, qint64 seq,
                        const QList<ScreenLine> &lines);
    /// Until the session's file changes.
    Result<> markRead(const ReadingProgress &progress);

private:
    SearchIndex(Database database, QString sessions) : m_database(std::move(database)), m_sessions(std::move(sessions))
    {
    }

    Result<> takeIn(const QString &id, const QString &stamp);
    Result<> forget(const QString &id);
    Result<> wipeForgotten();
    Result<> insert(const SearchHit &place, const QString &text, const QByteArray &boxes = {});

    Database m_database;
    QString m_sessions;
};

/// Searches the events of one file, stored or not, without an index. Screens are only read for stored sessions.
Result<SearchResult> searchFile(const QString &path, const SearchQuery &query);

} // namespace glovebox
