#pragma once

#include "policy/Pattern.h"

#include <QSet>

namespace glovebox {

/// The `match` of a rule on keys. A chord in it is read as an agent's is, also as part of a pattern.
class ChordMatch {
public:
    /// With `holds`, a lone key or modifier also covers the chords that it is part of.
    static Result<ChordMatch> parse(const QString &source, bool holds, PatternBudget &budget);

    Result<> checkCanMatch() const { return m_canMatch; }

    /// Takes the spellings of one chord.
    bool matches(const QStringList &spellings) const;

private:
    Result<> addAlternative(const Alternative &alternative, bool holds, PatternBudget &budget);

    Result<> m_canMatch;
    /// Searched in each spelling.
    std::optional<Pattern> m_asWritten;
    /// For the whole of a spelling, with its modifiers in any order.
    QList<Pattern> m_patterns;
    /// The keys that are down, by their names: all of them, or some.
    QList<QSet<QString>> m_chords;
    QList<QSet<QString>> m_parts;
};

} // namespace glovebox
