#pragma once

#include "base/Result.h"

#include <QList>

#include <memory>

namespace re2 {
class RE2;
}

namespace glovebox {

/// What all the patterns of one policy may cost together, in RE2's instructions. To compile that many takes a few
/// tenths of a second.
struct PatternBudget {
    qint64 left = 600'000;

    bool isSpent() const { return left < 0; }
};

/// A regular expression that runs in time linear in the text, whoever wrote either.
class Pattern {
public:
    /// `flags` are RE2's, such as "i" and "m".
    static Result<Pattern> compile(const QString &source, const QString &flags = {}, PatternBudget *budget = nullptr);
    /// The pattern that stands for this very text.
    static QString quoted(const QString &text);

    const QString &source() const { return m_source; }
    bool isFoundIn(const QString &text) const { return isFoundInBytes(text.toUtf8()); }
    bool isFoundInBytes(const QByteArray &utf8) const;
    bool matchesWhole(const QString &text) const;
    /// Whether a match starts in `before` and ends in `text`.
    bool isFoundAcross(const QString &before, const QString &text) const;

private:
    QString m_source;
    std::shared_ptr<const re2::RE2> m_compiled;
};

/// One of the parts that "|" separates outside any bracket, without its anchors and the spaces round it.
struct Alternative {
    QString text;
    bool isAtStart = false;
    bool isAtEnd = false;
};
QList<Alternative> alternativesOf(const QString &pattern);

} // namespace glovebox
