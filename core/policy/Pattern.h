#pragma once

#include "base/Result.h"

#include <memory>

namespace re2 {
class RE2;
}

namespace glovebox {

/// A regular expression that runs in time linear in the text, whoever wrote either.
class Pattern {
public:
    /// `flags` are RE2's, such as "i" and "m".
    static Result<Pattern> compile(const QString &source, const QString &flags = {});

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

} // namespace glovebox
