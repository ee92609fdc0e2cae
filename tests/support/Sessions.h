#pragma once

#include "record/SessionReader.h"
#include "record/SessionWriter.h"

#include <QDir>

namespace glovebox::test {

/// A real session, as the release that introduced the format wrote it. The third is the second, written anew.
inline QString sampleSession(int version)
{
    return formatted(GLOVEBOX_SOURCE_DIR "/tests/unit/expected/session-v%1.sqlite", version);
}

/// As someone with the sqlite3 program would.
inline Result<> editDatabase(const QString &path, const QString &sql)
{
    GB_LET(Database database, Database::open(path, Database::Mode::Create));
    return database.execute(sql.toUtf8().constData());
}

/// Signed with a key that is kept nowhere.
inline Result<> writeSession(const QString &path, const std::vector<Event> &events)
{
    QDir().mkpath(QFileInfo(path).path());
    GB_LET(SessionWriter writer, SessionWriter::create(path, SigningKey::generate().value()));
    for (const Event &event : events)
        GB_TRY(writer.append(event));
    return writer.close();
}

/// Of a file, or of all the files in a folder.
inline QByteArray bytesAt(const QString &path)
{
    QByteArray bytes;
    const bool isFolder = QFileInfo(path).isDir();
    for (const QFileInfo &info :
         isFolder ? QDir(path).entryInfoList(QDir::Files | QDir::Hidden) : QFileInfoList{QFileInfo(path)}) {
        if (QFile file(info.filePath()); file.open(QIODevice::ReadOnly))
            bytes += file.readAll();
    }
    return bytes;
}

/// Each state of the screen in turn, hidden ones as null.
inline QList<QImage> screensOf(const QString &path)
{
    SessionReader reader = SessionReader::open(path).value();
    QList<QImage> screens;
    for (Shot shot = reader.screenAt(0).value(); shot.until;) {
        shot = reader.screenAt(*shot.until).value();
        screens += shot.image;
    }
    return screens;
}

} // namespace glovebox::test
