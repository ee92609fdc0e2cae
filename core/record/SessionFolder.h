#pragma once

#include <QHash>
#include <QString>

namespace glovebox {

// What the folder of sessions tells without a file being opened. With thousands of files, QDir is too slow for this.

struct SessionStamp {
    /// Changes whenever the session's file or its write-ahead log does. It ends in "@" and the time of that.
    QString text;
    bool isEmpty = false;
    /// One without a write-ahead log has no writer.
    bool hasLog = false;

    bool operator==(const SessionStamp &) const = default;
};

/// By id.
QHash<QString, SessionStamp> sessionStamps(const QString &folder);

/// Of all its files but the drafts.
qint64 sizeOfSessionFolder(const QString &folder);

} // namespace glovebox
