#include "record/Schema.h"

#include "record/Event.h"

namespace glovebox {

namespace {

/// By name. These are compared word for word with what a file holds, so a released one never changes.
QMap<QString, QString> definitionsOf(int version)
{
    const QString events = R"sql(CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    action INTEGER REFERENCES events,
    facts TEXT NOT NULL,
    texts TEXT NOT NULL,
    picture TEXT REFERENCES pictures%1
))sql";
    QMap<QString, QString> definitions{{"events", events.arg(version == 1 ? "" : ",\n    chain TEXT")},
                                       {"events_by_action", "CREATE INDEX events_by_action ON events (action)"},
                                       {"pictures", "CREATE TABLE pictures (hash TEXT PRIMARY KEY, png BLOB)"},
                                       {"texts", "CREATE TABLE texts (hash TEXT PRIMARY KEY, salt BLOB, text TEXT)"}};
    if (version == 1)
        return definitions;
    definitions["frames"] = R"sql(CREATE TABLE frames (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    key INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    chain TEXT,
    tiles BLOB
))sql";
    definitions["head"] = R"sql(CREATE TABLE head (
    count INTEGER NOT NULL,
    hash TEXT NOT NULL,
    frame_count INTEGER NOT NULL,
    frame_hash TEXT NOT NULL,
    state TEXT NOT NULL,
    signer TEXT NOT NULL,
    signature TEXT NOT NULL
))sql";
    if (version >= 3) {
        definitions["pictures"] =
            "CREATE TABLE pictures (hash TEXT PRIMARY KEY, png BLOB, frame INTEGER REFERENCES frames, signature TEXT)";
    }
    return definitions;
}

} // namespace

Result<> createSessionTables(Database &database)
{
    const QString sql = formatted("PRAGMA application_id = %1; PRAGMA user_version = %2; %3", sessionApplicationId,
                                  sessionFormatVersion, definitionsOf(sessionFormatVersion).values().join(';'));
    return database.execute(sql.toUtf8().constData());
}

Result<SchemaDifference> compareSchema(Database &database, int version)
{
    constexpr qsizetype maxNamed = 5;
    const auto wanted = definitionsOf(version);
    auto missing = wanted;
    SchemaDifference difference;
    // SQLite makes the objects without a definition for primary keys, and sqlite_stat1 for ANALYZE.
    constexpr auto sql = "SELECT name, sql, type FROM sqlite_schema"
                         " WHERE sql NOT NULL AND (name, type) != ('sqlite_stat1', 'table')";
    GB_TRY(database.query(sql, {}, [&](const QVariantList &row) {
        const QString name = row[0].toString();
        // As bytes, since to SQLite a no-break space is a letter. A trigger can have the name of a table.
        if (wanted.value(name).toUtf8().simplified() == row[1].toByteArray().simplified())
            missing.remove(name);
        else if ((!wanted.contains(name) || row[2] == "trigger") && difference.other.size() < maxNamed)
            difference.other += inQuotes(name);
        return Result<>();
    }));
    for (const QString &name : missing.keys())
        (name == "head" ? difference.other : difference.unreadable) += inQuotes(name);
    return difference;
}

} // namespace glovebox
