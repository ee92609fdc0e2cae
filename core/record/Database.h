#pragma once

#include "base/Result.h"

#include <QVariantList>

#include <functional>
#include <memory>

struct sqlite3;

namespace glovebox {

/// One SQLite connection, for one thread at a time.
class Database {
public:
    enum class Mode { Create, ReadOnly };
    using RowHandler = std::function<Result<>(const QVariantList &)>;

    static Result<Database> open(const QString &path, Mode mode);

    /// Several statements, without parameters.
    Result<> execute(const char *sql);
    /// One statement. Parameters and columns are null, qint64, QString or QByteArray.
    Result<> query(const char *sql, const QVariantList &parameters = {}, const RowHandler &onRow = {});
    /// The first column of the last row; null if there is none.
    Result<QVariant> value(const char *sql, const QVariantList &parameters = {});

private:
    Failure lastError() const;

    std::shared_ptr<sqlite3> m_connection;
};

} // namespace glovebox
