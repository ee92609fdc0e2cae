#pragma once

#include "base/Units.h"
#include "record/SearchIndex.h"

namespace glovebox {

// What is searched and how a hit is shown, with or without the index.

inline constexpr qsizetype maxSearchedTextLength = 2 * MiB;

Result<QString> soughtText(const SearchQuery &query);

/// The texts that are worth searching, the most telling first. The rest repeat them, or are the same in every session.
QList<std::pair<QString, QString>> searchedTexts(const Event &event);

/// Fills in the snippet, and the rectangle of the words that the match touches. False if `sought` is not in `text`.
bool locate(const QString &sought, const QString &text, const QByteArray &boxes, SearchHit &hit);

} // namespace glovebox
