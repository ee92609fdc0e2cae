#include "Output.h"
#include "Tools.h"
#include "base/Clock.h"
#include "base/Process.h"
#include "record/ScreenIndexer.h"
#include "record/SessionStore.h"
#include "record/StateFiles.h"
#include "record/SummaryCache.h"

#include <QScopeGuard>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// Waits until no other process reads in the background, and keeps the turn until this one ends. False if another is
/// waiting already: that one will find whatever this one would have.
bool takeReadingTurn(const Home &home)
{
    const auto openFolder = [](const QString &path) {
        return open(QFile::encodeName(path).constData(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    };
    const int queue = openFolder(home.sessions());
    const auto leaveQueue = qScopeGuard([queue] { close(queue); });
    return flock(queue, LOCK_EX | LOCK_NB) == 0 && makeStateFolder(home, SearchIndex::folderIn(home)) &&
           flock(openFolder(SearchIndex::folderIn(home)), LOCK_EX) == 0;
}

Task<Result<int>> indexCommand(Invocation invocation)
{
    // Low, but not the lowest, since a search waits while this writes to the index.
    constexpr int politePriority = 10;
    const bool inBackground = invocation.has("--background");
    if (inBackground) {
        prctl(PR_SET_NAME, "gbx-reader");
        setpriority(PRIO_PROCESS, 0, politePriority);
        if (!takeReadingTurn(invocation.home))
            co_return ExitDone;
    }
    const SummaryCache summaries(invocation.home);
    if (invocation.has("--rebuild")) {
        SearchIndex::discard(invocation.home);
        summaries.discard();
    }
    summaries.catchUp();
    GB_CO_LET(SearchIndex index, SearchIndex::open(invocation.home));
    ScreenIndexer indexer(invocation.home, std::move(index), inBackground);
    const Milliseconds lingering = invocation.has("--linger") ? 10s : 0s;
    Milliseconds lastWork = uptime();
    do {
        GB_CO_LET(const qint64 read, co_await indexer.catchUp());
        lastWork = read > 0 ? uptime() : lastWork;
    } while (uptime() - lastWork < lingering && co_await sleepFor(2s));
    co_return ExitDone;
}

Task<Result<SearchResult>> searchAsAsked(Invocation invocation)
{
    SearchQuery query{.text = invocation.value("TEXT")};
    if (invocation.has("--limit"))
        query.limit = invocation.value("--limit").toLongLong();
    if (query.limit < 1)
        co_return badInput("--limit takes a number above 0, not %1.", inQuotes(invocation.value("--limit")));
    if (invocation.has("--session")) {
        query.session = invocation.value("--session");
        GB_CO_LET(const QString path, SessionStore(invocation.home).locate(query.session));
        if (path == query.session)
            co_return searchFile(path, query);
    }
    if (!QFile::exists(invocation.home.sessions()))
        co_return SearchResult();
    GB_CO_LET(SearchIndex index, SearchIndex::open(invocation.home));
    if (invocation.has("--wait")) {
        ScreenIndexer indexer(invocation.home, index, false);
        GB_CO_TRY(co_await indexer.catchUp());
    }
    co_return index.search(query);
}

Task<Result<int>> searchCommand(Invocation invocation)
{
    GB_CO_LET(const SearchResult result, co_await searchAsAsked(invocation));
    QJsonArray hits;
    for (const SearchHit &hit : result.hits)
        hits.append(hit.toJson());
    const auto row = [](const QJsonObject &hit) -> QStringList {
        return {hit["session"].toString(), localTime(hit["time"], "yyyy-MM-dd HH:mm:ss"),
                QString::number(hit["seq"].toInteger()), hit["kind"].toString(), hit["snippet"].toString()};
    };
    Table{{"SESSION", "TIME", "SEQ", "IN", "TEXT"}, row, "Nothing found."}.print(hits, invocation.json);
    if (result.hasMore)
        printNote("There are more. Raise --limit, or choose a --session.");
    if (result.unread > 0 && !invocation.has("--wait")) {
        printNote(formatted("Sessions whose screens are still being read: %1. --wait waits for them.", result.unread));
        startReadingScreens(installedProgram("glovebox"));
    }
    co_return ExitDone;
}

} // namespace

Command searchIndexCommand()
{
    return {"index",
            "Bring the search index up to date, with the text on the screens",
            {Option::flag("--rebuild", "Start from nothing"),
             Option::flag("--background", "At the lowest priority, and in turn with others that do the same"),
             Option::flag("--linger", "Go on until there has been nothing new for ten seconds")},
            indexCommand};
}

Commands searchCommands()
{
    return {{"search",
             "Find text in all sessions: typed, run, sent, or on the screen",
             {Option::argument("TEXT", "Taken literally, in any case, also inside a word"),
              Option::value("--session", "SESSION", "Only in this session, or in the events of this file"),
              Option::value("--limit", "N", "The most hits to print (200)"),
              Option::flag("--wait", "First read the screens that were not read yet")},
             searchCommand}};
}

} // namespace glovebox
