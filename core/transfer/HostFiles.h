#pragma once

#include "base/Home.h"
#include "transfer/FileTree.h"

namespace glovebox {

// For clients: the engine never opens a path that a user names. Both block.

/// The named files and folders, each at the top of the tree. Links inside a folder are left out, since they may lead
/// anywhere. Refuses whatever holds, or lies in, the state of `home`.
Result<FileTree> readHostFiles(const QStringList &paths, const Home &home);

/// Writes a tree from a guest into `folder`, and returns the paths of its top entries. Nothing is overwritten, merged
/// or made executable: a name that is taken gets a number, so all the rest lands in folders made just now.
Result<QStringList> writeHostFiles(const FileTree &untrusted, const QString &folder);

} // namespace glovebox
