#include "record/SummaryCache.h"

#include "base/Json.h"
#include "base/Version.h"
#include "record/DerivedDatabase.h"
#include "record/SearchIndex.h"
#include "record/SessionFolder.h"
#include "record/SessionReader.h"
#include "record/StateFiles.h"

#include <QFile>

namespace glovebox {

namespace {

using Stamps = QHash<QString, SessionStamp>;
using Summaries = QHash<QString, Result<QJsonObject>>;

QString summariesFile(const Home &home)
{
    return SearchIndex::folderIn(home) + "/summaries.sqlite";
}

Result<Database> openSummaries(const Home &home)
{
    return openDerivedDatabase(home, summariesFile(home),
                               "CREATE TABLE summaries (id TEXT PRIMARY KEY, stamp TEXT, summary BLOB)", 1);
}

/// Another release may count in another way.
QString keptUnder(const SessionStamp &stamp)
{
    static const QString release = productVersion();
    return release + ' ' + stamp.text;
}

/// Takes out of `missing` the sessions that are kept as they are now, and into `found` if there is one.
/// Returns the ids of the rows that are of no more use.
Result<QStringList> lookUpSummaries(Database &database, Stamps &missing, Summaries *found)
{
    QStringList stale;
    const char *sql = found ? "SELECT id, stamp, summary FROM summaries" : "SELECT id, stamp FROM summaries";
    GB_TRY(database.query(sql, {}, [&](const QVariantList &row) -> Result<> {
        const QString id = row[0].toString();
        const auto stamp = missing.constFind(id);
        if (stamp == missing.cend() || keptUnder(*stamp) != row[1].toString()) {
            stale += id;
            return {};
        }
        if (found) {
            GB_LET((*found)[id], parseJsonObject(row[2].toByteArray()));
        }
        missing.erase(stamp);
        return {};
    }));
    return stale;
}

Result<> keepSummaries(Database &database, const QString &folder, const QStringList &stale, const Stamps &before,
                       const Summaries &read)
{
    const auto isWorthKeeping = [&](const QString &id) { return !before[id].hasLog && read[id].has_value(); };
    QStringList fresh = before.keys();
    fresh.removeIf(std::not_fn(isWorthKeeping));
    if (stale.isEmpty() && fresh.isEmpty())
        return {};
    return database.transaction([&]() -> Result<> {
        for (const QString &id : stale)
            GB_TRY(database.query("DELETE FROM summaries WHERE id = ?", {id}));
        // Under the lock, so that nothing is kept of a file that was changed, or removed and purged, meanwhile.
        const Stamps now = sessionStamps(folder);
        for (const QString &id : std::as_const(fresh)) {
            if (now[id] == before[id]) {
                GB_TRY(database.query("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)",
                                      {id, keptUnder(now[id]), toJson(*read[id])}));
            }
        }
        return {};
    });
}

enum class Wanted { All, OnlyNew };

Summaries gatherSummaries(const Home &home, Wanted wanted)
{
    const QString folder = home.sessions();
    Stamps missing = sessionStamps(folder);
    Summaries found;
    if (missing.isEmpty() && !QFile::exists(summariesFile(home)))
        return found;
    Result<Database> database = openSummaries(home);
    const Result<QStringList> stale = database.and_then(
        [&](Database &opened) { return lookUpSummaries(opened, missing, wanted == Wanted::All ? &found : nullptr); });
    if (wanted == Wanted::OnlyNew)
        missing.removeIf([](Stamps::iterator entry) { return entry->hasLog; });
    for (const QString &id : missing.keys())
        found[id] = SessionReader::open(sessionPath(folder, id)).and_then([](auto reader) { return reader.summary(); });
    const Result<> kept =
        stale.and_then([&](const QStringList &ids) { return keepSummaries(*database, folder, ids, missing, found); });
    if (!kept && database && kept.error().kind != ErrorKind::TimedOut)
        removeDatabase(summariesFile(home));
    return found;
}

} // namespace

QHash<QString, Result<QJsonObject>> SummaryCache::summaries() const
{
    return gatherSummaries(m_home, Wanted::All);
}

void SummaryCache::catchUp() const
{
    gatherSummaries(m_home, Wanted::OnlyNew);
}

void SummaryCache::purge() const
{
    const auto dropStale = [this](Database database) -> Result<> {
        return database.transaction([&]() -> Result<> {
            Stamps present = sessionStamps(m_home.sessions());
            GB_LET(const QStringList stale, lookUpSummaries(database, present, nullptr));
            for (const QString &id : stale)
                GB_TRY(database.query("DELETE FROM summaries WHERE id = ?", {id}));
            return {};
        });
    };
    if (QFile::exists(summariesFile(m_home)) && !openSummaries(m_home).and_then(dropStale))
        discard();
}

void SummaryCache::discard() const
{
    removeDatabase(summariesFile(m_home));
}

} // namespace glovebox
