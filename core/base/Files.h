#pragma once

#include "base/Result.h"

#include <QByteArray>

namespace glovebox {

/// The whole file, or an error if it is larger than `limit` bytes.
Result<QByteArray> readFile(const QString &path, qint64 limit);

/// A file that is compiled in, such as ":/api/tools.json".
QByteArray resourceBytes(const QString &path);

/// Text as editors save it: UTF-8, or UTF-16 or UTF-32 with a byte order mark, and any line ending.
/// The result has no mark, and "\n" between lines.
Result<QString> decodeText(const QByteArray &bytes);

/// Replaces the file whole or not at all.
Result<> writeFile(const QString &path, const QByteArray &content);

/// Makes the folder, and its parents, with the folder itself open to its owner alone.
Result<> makePrivateFolder(const QString &path);

} // namespace glovebox
