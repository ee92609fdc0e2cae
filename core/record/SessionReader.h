#pragma once

#include "record/Database.h"
#include "record/Event.h"

namespace glovebox {

/// Reads a session file, which may be anyone's, and may still be growing.
class SessionReader {
public:
    /// Refuses other databases and newer formats.
    static Result<SessionReader> open(const QString &path);

    /// In order and without pictures. Actions and commands gain an "outcome" among their facts.
    Result<> forEachEvent(const std::function<void(const Event &)> &onEvent);

    /// One line of `sessions --json`. Its "state" is "ended" or "unfinished".
    Result<QJsonObject> summary();

private:
    SessionReader(Database database, QString path) : m_database(std::move(database)), m_path(std::move(path)) {}

    Result<> select(const QString &condition, const std::function<void(const Event &)> &onEvent);
    Result<Event> eventFrom(const QVariantList &row);
    Failure damaged(const Error &cause) const;

    Database m_database;
    QString m_path;
};

} // namespace glovebox
