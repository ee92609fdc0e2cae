#include "record/Database.h"

#include "base/Clock.h"
#include "base/Decoding.h"
#include "base/Units.h"

#include <QDir>
#include <QScopeGuard>
#include <QThread>

#include <sqlite3.h>

#include <map>

namespace glovebox {

namespace {

int bindParameter(sqlite3_stmt *statement, int index, const QVariant &value)
{
    if (value.isNull())
        return sqlite3_bind_null(statement, index);
    if (value.typeId() == QMetaType::QByteArray) {
        const QByteArray bytes = value.toByteArray();
        return sqlite3_bind_blob64(statement, index, bytes.constData(), bytes.size(), SQLITE_TRANSIENT);
    }
    if (value.typeId() == QMetaType::QString) {
        const QByteArray text = value.toString().toUtf8();
        return sqlite3_bind_text64(statement, index, text.constData(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    }
    return sqlite3_bind_int64(statement, index, value.toLongLong());
}

QVariant columnValue(sqlite3_stmt *statement, int index)
{
    const int type = sqlite3_column_type(statement, index);
    if (type == SQLITE_NULL)
        return {};
    if (type == SQLITE_INTEGER)
        return sqlite3_column_int64(statement, index);
    const auto *data = static_cast<const char *>(sqlite3_column_blob(statement, index));
    const int size = sqlite3_column_bytes(statement, index);
    if (type == SQLITE_BLOB)
        return QByteArray(data, size);
    return textOfUtf8(QByteArrayView(data, size));
}

} // namespace

struct Database::Connection {
    using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
    static constexpr int stepsPerReport = 100'000;

    std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle{nullptr, sqlite3_close_v2};
    QString path;
    /// Prepared, and not in use.
    std::map<QByteArray, Statement> statements;
    /// Of the statements that are running now.
    int depth = 0;
    qint64 steps = 0;
    const std::atomic_bool *stop = nullptr;

    /// Pages that point to each other can make a small file look endless.
    static int mustGiveUp(void *self)
    {
        constexpr qint64 stepsPerByte = 20;
        auto *connection = static_cast<Connection *>(self);
        if (connection->stop && *connection->stop)
            return 1;
        connection->steps += stepsPerReport;
        return connection->steps > stepsPerByte * (sizeOnDisk(connection->path) + MiB) ? 1 : 0;
    }
};

Result<Database> Database::open(const QString &path, Mode mode)
{
    Database database;
    database.m_connection = std::make_shared<Connection>();
    // An absolute path is never taken for a URI or for ":memory:".
    const QFileInfo file(path);
    const QString folder = file.absoluteDir().canonicalPath();
    if (folder.isEmpty())
        return failure(ErrorKind::NotFound, "There is no folder %1.", visibleText(file.absolutePath()));
    database.m_connection->path =
        file.exists() && mode == Mode::ReadOnly ? file.canonicalFilePath() : QDir(folder).filePath(file.fileName());
    // Root writes in a folder of the engine's account, which must not be able to point it at another file.
    const int flags =
        mode == Mode::Create ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOFOLLOW : SQLITE_OPEN_READONLY;
    sqlite3 *handle = nullptr;
    const int status =
        sqlite3_open_v2(QFile::encodeName(database.m_connection->path).constData(), &handle, flags, nullptr);
    database.m_connection->handle.reset(handle);
    if (status != SQLITE_OK)
        return database.lastError();
    database.setTimeout(std::chrono::seconds(5));
    // The file may be someone else's: none of its views or triggers run, and no value is larger than a picture.
    for (const int feature :
         {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER})
        sqlite3_db_config(handle, feature, 0, nullptr);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 64 * MiB);
    if (mode == Mode::ReadOnly) {
        sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
        sqlite3_drop_modules(handle, nullptr);
        sqlite3_limit(handle, SQLITE_LIMIT_SQL_LENGTH, 16 * KiB);
        sqlite3_progress_handler(handle, Connection::stepsPerReport, Connection::mustGiveUp,
                                 database.m_connection.get());
        GB_TRY(database.execute("PRAGMA cell_size_check = ON; PRAGMA cache_size = -2000"));
    }
    return database;
}

Result<> Database::execute(const char *sql)
{
    if (sqlite3_exec(m_connection->handle.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK)
        return lastError();
    return {};
}

Result<> Database::query(const char *sql, const QVariantList &parameters, const RowHandler &onRow)
{
    if (m_connection->depth++ == 0)
        m_connection->steps = 0;
    // Taken out while it runs, since `onRow` may ask the same again.
    auto prepared = m_connection->statements.extract(sql);
    Connection::Statement owner(prepared ? prepared.mapped().release() : nullptr, sqlite3_finalize);
    const auto putBack = qScopeGuard([&] {
        --m_connection->depth;
        if (owner) {
            sqlite3_reset(owner.get());
            sqlite3_clear_bindings(owner.get());
            m_connection->statements.emplace(sql, std::move(owner));
        }
    });
    sqlite3_stmt *statement = owner.get();
    if (!statement) {
        if (sqlite3_prepare_v2(m_connection->handle.get(), sql, -1, &statement, nullptr) != SQLITE_OK)
            return lastError();
        owner.reset(statement);
    }
    for (int i = 0; i < parameters.size(); ++i) {
        if (bindParameter(statement, i + 1, parameters[i]) != SQLITE_OK)
            return lastError();
    }
    while (true) {
        const int status = sqlite3_step(statement);
        if (status == SQLITE_DONE)
            return {};
        if (status != SQLITE_ROW)
            return lastError();
        QVariantList columns;
        for (int i = 0; i < sqlite3_column_count(statement); ++i)
            columns += columnValue(statement, i);
        if (onRow)
            GB_TRY(onRow(columns));
    }
}

Result<QVariantList> Database::row(const char *sql, const QVariantList &parameters)
{
    QVariantList last;
    GB_TRY(query(sql, parameters, [&last](const QVariantList &columns) {
        last = columns;
        return Result<>();
    }));
    return last;
}

Result<QVariant> Database::value(const char *sql, const QVariantList &parameters)
{
    GB_LET(const QVariantList columns, row(sql, parameters));
    return columns.value(0);
}

Result<> Database::transaction(const std::function<Result<>()> &work)
{
    GB_TRY(query(sqlite3_db_readonly(m_connection->handle.get(), "main") == 1 ? "BEGIN" : "BEGIN IMMEDIATE"));
    auto result = work().and_then([this] { return query("COMMIT"); });
    if (!result)
        std::ignore = execute("ROLLBACK");
    return result;
}

Result<> Database::copyInto(Database &target)
{
    sqlite3_backup *backup =
        sqlite3_backup_init(target.m_connection->handle.get(), "main", m_connection->handle.get(), "main");
    if (!backup)
        return target.lastError();
    const int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE)
        return failure("%1.", sqlite3_errstr(status));
    return {};
}

Result<> Database::leaveWriteAheadLog(std::chrono::milliseconds timeout)
{
    const auto deadline = uptime() + timeout;
    // If a reader stays in the way, the log that remains is at least empty.
    setTimeout(timeout / 3);
    std::ignore = execute("PRAGMA wal_checkpoint(TRUNCATE)");
    // SQLite does not wait for this lock by itself.
    setTimeout({});
    for (;; QThread::msleep(10)) {
        Result<> left = execute("PRAGMA journal_mode = DELETE");
        if (left || left.error().kind != ErrorKind::TimedOut || uptime() >= deadline)
            return left;
    }
}

void Database::setTimeout(std::chrono::milliseconds timeout)
{
    sqlite3_busy_timeout(m_connection->handle.get(), static_cast<int>(timeout.count()));
}

void Database::stopOn(const std::atomic_bool &stop)
{
    m_connection->stop = &stop;
}

qint64 Database::sizeOnDisk(const QString &path)
{
    return QFileInfo(path).size() + QFileInfo(path + "-wal").size();
}

Failure Database::lastError() const
{
    const QString message = visibleText(elided(sqlite3_errmsg(m_connection->handle.get()), 200)) + '.';
    switch (sqlite3_errcode(m_connection->handle.get())) {
    case SQLITE_BUSY:
        return failure(ErrorKind::TimedOut, message);
    case SQLITE_INTERRUPT:
        return badInput("Reading it takes more work than its size can explain.");
    case SQLITE_TOOBIG:
        return badInput("A value in it is larger than the limit of 64 MiB.");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return badInput(message);
    default:
        return failure(message);
    }
}

} // namespace glovebox
