#pragma once

#include "base/Worker.h"
#include "record/PasswordText.h"
#include "record/SearchIndex.h"

namespace glovebox {

class TextReader;

/// Reads the text on the stored sessions' screens into the search index. It blocks between its waits, so it belongs in
/// a process of its own: see startReadingScreens().
class ScreenIndexer {
public:
    /// In the background, text is recognised at the lowest priority, on a thread that holds no lock.
    ScreenIndexer(Home home, SearchIndex index, bool inBackground);

    /// Goes round the sessions until none has a screen left to read, and returns how many screens it read.
    Task<Result<qint64>> catchUp();

private:
    struct Page;

    Result<std::optional<Page>> nextPage(ReadingProgress &progress);
    Task<Result<bool>> readNext(ReadingProgress *progress, std::vector<PasswordText> passwords);

    Home m_home;
    SearchIndex m_index;
    bool m_inBackground;
    /// Used on the worker alone.
    std::shared_ptr<TextReader> m_reader;
    Worker m_worker;
};

/// Has `program`, which is `glovebox`, read the screens that are not in the index yet. It works at the lowest priority,
/// outlives the caller and ends when it is done. However often this is called, one process reads at a time.
void startReadingScreens(const QString &program);

} // namespace glovebox
