#include "record/Database.h"

#include "base/Units.h"

#include <QFileInfo>

#include <sqlite3.h>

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
    return type == SQLITE_BLOB ? QVariant(QByteArray(data, size)) : QVariant(QString::fromUtf8(data, size));
}

} // namespace

Result<Database> Database::open(const QString &path, Mode mode)
{
    sqlite3 *connection = nullptr;
    // An absolute path is never taken for a URI or for ":memory:".
    const int status = sqlite3_open_v2(
        QFile::encodeName(QFileInfo(path).absoluteFilePath()).constData(), &connection,
        mode == Mode::Create ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY, nullptr);
    Database database;
    database.m_connection.reset(connection, sqlite3_close_v2);
    if (status != SQLITE_OK)
        return database.lastError();
    sqlite3_busy_timeout(connection, 5000);
    // The file may be someone else's: none of its views or triggers run, and no value is larger than a picture.
    for (const int feature :
         {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER})
        sqlite3_db_config(connection, feature, 0, nullptr);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, 64 * MiB);
    return database;
}

Result<> Database::execute(const char *sql)
{
    if (sqlite3_exec(m_connection.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK)
        return lastError();
    return {};
}

Result<> Database::query(const char *sql, const QVariantList &parameters, const RowHandler &onRow)
{
    sqlite3_stmt *statement = nullptr;
    if (sqlite3_prepare_v2(m_connection.get(), sql, -1, &statement, nullptr) != SQLITE_OK)
        return lastError();
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement, sqlite3_finalize);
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
        QVariantList row;
        for (int i = 0; i < sqlite3_column_count(statement); ++i)
            row += columnValue(statement, i);
        if (onRow)
            GB_TRY(onRow(row));
    }
}

Result<QVariant> Database::value(const char *sql, const QVariantList &parameters)
{
    QVariant result;
    GB_TRY(query(sql, parameters, [&result](const QVariantList &row) {
        result = row.value(0);
        return Result<>();
    }));
    return result;
}

Failure Database::lastError() const
{
    return failure("%1.", visibleText(sqlite3_errmsg(m_connection.get())));
}

} // namespace glovebox
