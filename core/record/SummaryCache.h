#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <QHash>
#include <QJsonObject>

namespace glovebox {

/// Keeps SessionReader::summary() of each stored session until its file changes, so that a listing need not open them
/// all. A session that still has a writer is never kept, since a password in it may yet be sealed. Where nothing can be
/// kept, the answers are the same and only slower. Several processes may use it at once, and every call blocks.
class SummaryCache {
public:
    explicit SummaryCache(Home home) : m_home(std::move(home)) {}

    /// By id, for each file in the folder of sessions.
    QHash<QString, Result<QJsonObject>> summaries() const;
    /// Reads ahead what the next listing would have to.
    void catchUp() const;
    /// Leaves no trace of sessions whose files are gone, if need be by deleting it all.
    void purge() const;
    void discard() const;

private:
    Home m_home;
};

} // namespace glovebox
