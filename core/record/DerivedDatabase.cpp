#include "record/DerivedDatabase.h"

#include "record/StateFiles.h"

#include <QFileInfo>

namespace glovebox {

namespace {

Result<Database> openOrCreate(const QString &path, const char *schema, int wantedVersion)
{
    GB_TRY(makeStateFile(path));
    GB_LET(Database database, Database::open(path, Database::Mode::Create));
    database.setTimeout(std::chrono::seconds(30));
    // With a journal that is deleted after each change, nothing of a removed session lingers in a second file.
    GB_TRY(database.execute("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON"));
    GB_LET(QVariant version, database.value("PRAGMA user_version"));
    if (version.toInt() == 0) {
        const QByteArray sql = formatted("%1; PRAGMA user_version = %2", schema, wantedVersion).toUtf8();
        GB_TRY(database.transaction([&]() -> Result<> {
            GB_LET(version, database.value("PRAGMA user_version"));
            return version.toInt() == 0 ? database.execute(sql.constData()) : Result<>();
        }));
    } else if (version.toInt() != wantedVersion) {
        return badInput("Another version of Glovebox made it.");
    }
    return database;
}

} // namespace

Result<Database> openDerivedDatabase(const Home &home, const QString &path, const char *schema, int version)
{
    GB_TRY(makeStateFolder(home, QFileInfo(path).path()));
    auto database = openOrCreate(path, schema, version);
    if (database || database.error().kind != ErrorKind::BadInput)
        return database;
    removeDatabase(path);
    return openOrCreate(path, schema, version);
}

} // namespace glovebox
