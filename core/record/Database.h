#pragma once

#include "base/Result.h"

#include <QVariantList>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

namespace glovebox {

/// One SQLite connection, for one thread at a time. Copies share it.
/// An error's kind is TimedOut if another connection held a lock, and BadInput if the file is damaged.
class Database {
public:
    enum class Mode {
        Create,
        /// For a file that may be anyone's. No statement may do more work than the file's size can explain.
        ReadOnly,
    };
    using RowHandler = std::function<Result<>(const QVariantList &)>;

    static Result<Database> open(const QString &path, Mode mode);

    /// Several statements, without parameters.
    Result<> execute(const char *sql);
    /// One statement. Parameters and columns are null, qint64, QString or QByteArray.
    Result<> query(const char *sql, const QVariantList &parameters = {}, const RowHandler &onRow = {});
    /// The last row; empty if there is none.
    Result<QVariantList> row(const char *sql, const QVariantList &parameters = {});
    /// The first column of the last row; null if there is none.
    Result<QVariant> value(const char *sql, const QVariantList &parameters = {});

    /// All of `work`'s changes or none. On a read-only connection, `work` sees one state of the file throughout.
    Result<> transaction(const std::function<Result<>()> &work);

    /// Replaces the content of `target` with one state of this database.
    Result<> copyInto(Database &target);

    /// Makes one file of it. That needs every other connection gone, and this waits up to `timeout` for them.
    Result<> leaveWriteAheadLog(std::chrono::milliseconds timeout);

    /// How long to wait for another connection's lock. At first 5 s.
    void setTimeout(std::chrono::milliseconds timeout);

    /// On a read-only connection, statements fail once another thread has set `stop`, which must outlive them.
    void stopOn(const std::atomic_bool &stop);

    /// With its write-ahead log.
    static qint64 sizeOnDisk(const QString &path);

private:
    struct Connection;

    Failure lastError() const;

    std::shared_ptr<Connection> m_connection;
};

} // namespace glovebox
