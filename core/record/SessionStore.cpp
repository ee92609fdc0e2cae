#include "record/SessionStore.h"

#include "base/Clock.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/ServiceLayout.h"
#include "record/RecordSettings.h"
#include "record/SearchIndex.h"
#include "record/SessionFolder.h"
#include "record/SessionReader.h"
#include "record/StateFiles.h"
#include "record/SummaryCache.h"
#include "record/Verification.h"

#include <QDir>
#include <QScopeGuard>

namespace glovebox {

namespace {

Result<> checkMayChangeSessions(const Home &home)
{
    if (isOperatorsHome(home))
        return failure(ErrorKind::Refused, "The sessions are the service's, so only root can add or remove one.");
    return {};
}

qint64 refusedIn(const QJsonObject &summary)
{
    return summary["refusals"].toInteger() + summary["blocked"].toInteger();
}

/// Sorts upwards. A session without the word comes last.
std::tuple<qint64, bool, QString> rankOf(const QJsonObject &summary, const QString &order)
{
    static const QMap<QString, QString> numbers{{"alarms", "alarms"},
                                                {"actions", "actions"},
                                                {"writes", "writes"},
                                                {"duration", "duration_ms"},
                                                {"size", "bytes"}};
    QString word;
    if (order == "label")
        word = toStringList(summary["labels"]).join(',');
    else if (order == "outcome" || order == "task")
        word = summary[order].toString();
    else if (order == "reason")
        word = summary["reason"].toString(summary["state"].toString());
    return {order == "refusals" ? -refusedIn(summary) : -summary[numbers.value(order)].toInteger(), word.isEmpty(),
            word.toCaseFolded()};
}

Result<> copySession(const QString &from, const QString &to)
{
    GB_LET(auto source, openSessionDatabase(from));
    GB_LET(Database copy, Database::open(to, Database::Mode::Create));
    GB_TRY(source.first.copyInto(copy));
    return copy.execute("PRAGMA journal_mode = DELETE");
}

/// Reads every event, and the claimed size of every picture and frame.
Result<> checkLimits(const QString &path)
{
    GB_LET(SessionReader reader, SessionReader::open(path));
    GB_TRY(reader.summary());
    QSet<QString> pictures;
    GB_TRY(reader.readEvents({.maxTextLength = 1}, [&](const Event &event) -> Result<> {
        if (!event.pictureHash.isEmpty() && !pictures.contains(event.pictureHash))
            GB_TRY(reader.checkPicture(event.pictureHash));
        pictures += event.pictureHash;
        return {};
    }));
    if (reader.version() == 1)
        return {};
    GB_LET(auto opened, openSessionDatabase(path));
    return opened.first.query(
        "SELECT number, key IS TRUE, width, height, tiles FROM frames", {}, [&](const QVariantList &row) -> Result<> {
            const auto checked = checkFrame({row[1].toBool(), {row[2].toInt(), row[3].toInt()}, row[4].toByteArray()});
            if (checked)
                return {};
            return within(formatted("%1 is damaged: Frame %2", visibleText(path), row[0].toLongLong()),
                          checked.error());
        });
}

Result<Verification> checkImportable(const QString &path)
{
    GB_LET(Verification verification, verifySession(path));
    if (verification.state == Verification::State::Altered)
        return badInput("%1 does not verify. %2", visibleText(path), verification.problems.first());
    GB_TRY(checkLimits(path));
    return verification;
}

/// Anyone can copy a session's events and sign them with other frames, so the whole head has to agree.
bool isAlreadyStored(const QString &path, const Verification &found, const QString &stored)
{
    const auto lastEvent = [](const QString &file) {
        const auto row = openSessionDatabase(file).and_then(
            [](auto opened) { return opened.first.row("SELECT * FROM events ORDER BY seq DESC LIMIT 1"); });
        return row.value_or(QVariantList{file});
    };
    if (lastEvent(path) != lastEvent(stored))
        return false;
    const Verification other = verifySession(stored).value_or(Verification());
    return other.state == found.state && other.head.toJson() == found.head.toJson();
}

} // namespace

QStringList SessionFilter::orders()
{
    return {"started", "task",    "label",  "outcome",  "reason", "refusals",
            "alarms",  "actions", "writes", "duration", "size"};
}

QList<QJsonObject> SessionFilter::apply(QList<QJsonObject> summaries) const
{
    summaries.removeIf([this](const QJsonObject &summary) {
        const QStringList has = toStringList(summary["labels"]);
        return !std::ranges::all_of(labels, [&has](const QString &label) { return has.contains(label); }) ||
               !summary["outcome"].toString("").contains(outcome, Qt::CaseInsensitive) ||
               (!reason.isEmpty() && summary["reason"] != reason && summary["state"] != reason) ||
               (refusals && refusedIn(summary) == 0) || (alarms && summary["alarms"].toInteger() == 0);
    });
    // Working out a rank costs far more than comparing two.
    using Rank = std::tuple<std::tuple<qint64, bool, QString>, Moment, QString>;
    std::vector<std::pair<Rank, QJsonObject>> ranked;
    ranked.reserve(summaries.size());
    for (const QJsonObject &summary : std::as_const(summaries)) {
        ranked.emplace_back(
            Rank(rankOf(summary, order), -momentOf(summary["started"].toString()), summary["id"].toString()), summary);
    }
    std::ranges::sort(ranked, {}, &std::pair<Rank, QJsonObject>::first);
    std::ranges::transform(ranked, summaries.begin(), &std::pair<Rank, QJsonObject>::second);
    return summaries;
}

QFileInfoList SessionStore::files() const
{
    return QDir(m_home.sessions()).entryInfoList({"*.sqlite"}, QDir::Files, QDir::Unsorted);
}

qint64 SessionStore::totalSize() const
{
    return sizeOfSessionFolder(m_home.sessions());
}

SessionListing SessionStore::list(const QStringList &running) const
{
    SessionListing listing;
    const QString folder = m_home.sessions();
    QHash<QString, Result<QJsonObject>> summaries = SummaryCache(m_home).summaries();
    for (auto [id, summary] : summaries.asKeyValueRange()) {
        if (!summary) {
            listing.warnings += summary.error().message;
            continue;
        }
        if (running.contains(id))
            summary->insert("state", "running");
        summary->insert("id", id);
        summary->insert("file", sessionPath(folder, id));
        listing.sessions += std::move(*summary);
    }
    listing.sessions = SessionFilter().apply(std::move(listing.sessions));
    listing.warnings.sort();
    return listing;
}

Result<QString> SessionStore::locate(const QString &idOrFile) const
{
    if (QString stored = sessionPath(m_home.sessions(), idOrFile); isPlainName(idOrFile) && QFile::exists(stored))
        return stored;
    if (!QFile::exists(idOrFile)) {
        return failure(ErrorKind::NotFound, "There is no session or file %1. `glovebox sessions` lists them.",
                       inQuotes(idOrFile));
    }
    return idOrFile;
}

Result<> SessionStore::remove(const QStringList &ids) const
{
    GB_TRY(checkMayChangeSessions(m_home));
    for (const QString &id : ids) {
        if (id.contains('/') || !QFile::exists(sessionPath(m_home.sessions(), id)))
            return failure(ErrorKind::NotFound, "There is no session %1. `glovebox sessions` lists them.",
                           inQuotes(id));
    }
    removeAbandonedDrafts(m_home.sessions());
    const auto purge = qScopeGuard([this] {
        SearchIndex::purge(m_home);
        SummaryCache(m_home).purge();
    });
    for (const QString &id : ids) {
        QFile file(sessionPath(m_home.sessions(), id));
        if (!file.remove())
            return failure("Cannot remove %1: %2.", visibleText(file.fileName()), file.errorString());
        removeDatabase(file.fileName());
    }
    return {};
}

void SessionStore::mergeLeftovers(std::chrono::milliseconds timeout, const QString &id) const
{
    const auto deadline = uptime() + timeout;
    removeAbandonedDrafts(m_home.sessions());
    for (const QFileInfo &log : QDir(m_home.sessions()).entryInfoList({id + ".sqlite-wal"}, QDir::Files)) {
        const QString path = log.dir().filePath(log.completeBaseName() + ".sqlite");
        if (!QFile::exists(path))
            continue;
        const Result<> merged = Database::open(path, Database::Mode::Create).and_then([deadline](Database database) {
            return database.leaveWriteAheadLog(std::max(deadline - uptime(), {}));
        });
        // With a reader in the way, or no room, it stays as readable. Closing it may have removed the sign to try
        // again.
        if (!merged)
            std::ignore =
                QFile(log.filePath()).open(QIODevice::WriteOnly | QIODevice::NewOnly, QFile::permissions(path));
    }
}

Result<QString> SessionStore::importFile(const QString &path) const
{
    GB_TRY(checkMayChangeSessions(m_home));
    GB_TRY(SessionReader::open(path));
    GB_TRY(checkRoomFor(Database::sizeOnDisk(path)));
    GB_LET(const Verification verification, checkImportable(path));
    GB_LET(const QJsonObject summary, SessionReader::open(path).and_then([](auto reader) { return reader.summary(); }));

    // The file chooses its id, but never replaces another session.
    constexpr qsizetype maxIdLength = 48;
    const QString claimed = summary["id"].toString();
    const QString stem = isPlainName(claimed) && claimed.size() <= maxIdLength ? claimed : randomId();
    QString id = stem;
    for (int number = 2; QFile::exists(sessionPath(m_home.sessions(), id)); ++number) {
        if (isAlreadyStored(path, verification, sessionPath(m_home.sessions(), id)))
            return id;
        id = formatted("%1-%2", stem, number);
    }
    const DraftFile draft(sessionPath(m_home.sessions(), id));
    GB_TRY(makeStateFolder(m_home, m_home.sessions()));
    GB_TRY(makeStateFile(draft.path()));
    if (const auto copied = copySession(path, draft.path()); !copied)
        return within("Cannot import " + visibleText(path), copied.error());
    // Whoever can write to the file may have swapped it since it was checked.
    if (const auto copy = checkImportable(draft.path()); !copy)
        return within(visibleText(path) + " changed while it was imported", copy.error());
    GB_TRY(draft.putInPlace());
    return id;
}

Result<QString> SessionStore::add(const std::function<Result<>(SessionWriter &, const QString &id)> &write) const
{
    GB_TRY(checkMayChangeSessions(m_home));
    GB_TRY(checkRoomFor(0));
    GB_TRY(makeStateFolder(m_home, m_home.sessions()));
    GB_LET(const SigningKey key, SigningKey::of(m_home));
    QString id = randomId();
    const DraftFile draft(sessionPath(m_home.sessions(), id));
    {
        GB_LET(SessionWriter writer, SessionWriter::create(draft.path(), key));
        GB_TRY(write(writer, id));
        GB_TRY(writer.close());
    }
    GB_TRY(checkRoomFor(Database::sizeOnDisk(draft.path())));
    GB_TRY(draft.putInPlace());
    return id;
}

Result<> SessionStore::checkRoomFor(qint64 size) const
{
    GB_LET(const RecordSettings settings, RecordSettings::load(m_home));
    const QString file = RecordSettings::fileIn(m_home);
    if (size > settings.maxSessionSize) {
        return badInput("The session takes %1, and max_session_size in %2 allows %3.", describeSize(size), file,
                        describeSize(settings.maxSessionSize));
    }
    if (totalSize() + size > settings.maxTotalSize) {
        return failure(
            "The sessions would pass their cap of %1. Use `glovebox sessions rm`, or raise max_total_size in "
            "%2.",
            describeSize(settings.maxTotalSize), file);
    }
    return {};
}

Result<> exportSessionFile(const QString &session, const QString &destination)
{
    GB_TRY(SessionReader::open(session));
    if (QFileInfo(destination).canonicalFilePath() == QFileInfo(session).canonicalFilePath())
        return badInput("%1 is the session itself. Name another file.", visibleText(destination));
    const DraftFile draft(destination);
    GB_TRY(draft.create());
    if (const auto copied = copySession(session, draft.path()); !copied)
        return within("Cannot write " + visibleText(destination), copied.error());
    return draft.putInPlace();
}

} // namespace glovebox
