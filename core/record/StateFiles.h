#pragma once

#include "base/Home.h"
#include "base/Result.h"
#include "base/Unfinished.h"

namespace glovebox {

// A command typed as root works in the folders of the engine's account. What it makes there must belong to that
// account, which in turn must not be able to lead root elsewhere with a link.

/// A private folder directly in the data folder, with the same owner.
Result<> makeStateFolder(const Home &home, const QString &folder);

/// A private file with the same owner as its folder. It appears whole, and one that is already there is left alone.
Result<> makeStateFile(const QString &path, const QByteArray &content = {});

/// Removes a database with its journals.
void removeDatabase(const QString &path);

/// A database under construction beside the place where it will be. It is removed unless it is put there.
class DraftFile {
public:
    explicit DraftFile(const QString &destination);

    const QString &path() const { return m_path; }
    /// Empty, with the permissions of the file that it will replace, or else of any file that the user makes.
    Result<> create() const;
    /// Replaces the file at the destination, or the one that a link there leads to.
    Result<> putInPlace() const;

private:
    QString m_destination;
    QString m_path;
    Unfinished m_files;
};

/// Removes the drafts of programs that were killed.
void removeAbandonedDrafts(const QString &folder);

} // namespace glovebox
