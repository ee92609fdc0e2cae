#pragma once

#include "record/SessionWriter.h"

#include <QFileInfo>

#include <chrono>

namespace glovebox {

/// Chooses among, and orders, the summaries of sessions. An empty field chooses all.
struct SessionFilter {
    /// All of these.
    QStringList labels;
    /// A part of the outcome that the agent claimed, in any case.
    QString outcome;
    /// The reason for ending, or a state.
    QString reason;
    /// Only with an action or a connection that was refused.
    bool refusals = false;
    bool alarms = false;
    /// One of orders(). The newest, the most and the largest come first, and words go from A to Z.
    QString order = "started";

    static QStringList orders();

    QList<QJsonObject> apply(QList<QJsonObject> summaries) const;
};

struct SessionListing {
    /// SessionReader::summary(), with the "id" that it is stored under and its "file". Newest first.
    QList<QJsonObject> sessions;
    /// One for each file that cannot be read.
    QStringList warnings;
};

/// The folder of an installation's sessions. It needs no engine, and every call blocks.
class SessionStore {
public:
    explicit SessionStore(Home home) : m_home(std::move(home)) {}

    QFileInfoList files() const;
    qint64 totalSize() const;
    /// Those in `running` get that state.
    SessionListing list(const QStringList &running = {}) const;

    /// The file of a stored session, or else the file of that name.
    Result<QString> locate(const QString &idOrFile) const;

    /// Also from the search index and the kept summaries, and none unless all are there. The caller sees to it that
    /// none is running.
    Result<> remove(const QStringList &ids) const;
    Result<> remove(const QString &id) const { return remove(QStringList(id)); }

    /// Makes a single file of each session that an engine left unfinished. Only for when none of them is running.
    /// It waits for readers to leave, for `timeout` in all.
    void mergeLeftovers(std::chrono::milliseconds timeout = {}, const QString &id = "*") const;

    /// Copies someone's session file in, unless it was altered or breaks a limit, and returns its id here.
    Result<QString> importFile(const QString &path) const;

    /// Stores what `write` writes, signed with the installation's key, and returns the id that it is given. Nothing is
    /// left behind if it fails.
    Result<QString> add(const std::function<Result<>(SessionWriter &, const QString &id)> &write) const;

private:
    Result<> checkRoomFor(qint64 size) const;

    Home m_home;
};

/// Copies a session, running or not, into a single file.
Result<> exportSessionFile(const QString &session, const QString &destination);

} // namespace glovebox
