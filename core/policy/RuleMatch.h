#pragma once

#include "policy/ChordMatch.h"

namespace glovebox {

/// A rule's `match`. People type a pattern, or the very label, chord or text that they mean, so each reading counts.
class RuleMatch {
public:
    enum class Subject { Label, Chord, Lines, File, Request };
    /// A rule that asks or denies takes in every plain reading. One that allows gains only the very text that it names.
    enum class Effect { Allows, Holds };

    static Result<RuleMatch> parse(const QString &source, Subject subject, Effect effect, PatternBudget &budget);

    /// Why a part of it can match nothing, if that is plain to see.
    Result<> checkCanMatch() const { return m_chords.checkCanMatch(); }

    const QString &source() const { return m_source; }
    bool isFoundIn(const QString &text) const { return isFoundInBytes(text.toUtf8()); }
    bool isFoundInBytes(const QByteArray &utf8) const;
    /// Whether a match starts in `before` and ends in `text`.
    bool isFoundAcross(const QString &before, const QString &text) const;
    bool matchesLabel(const QString &label) const;
    /// Takes the spellings of one chord.
    bool matchesChord(const QStringList &spellings) const { return m_chords.matches(spellings); }

private:
    /// Words of a label, as foldedLabel() gives them.
    struct Wording {
        QString text;
        bool isAtStart = false;
        bool isAtEnd = false;

        bool isIn(const QString &folded) const;
    };

    Result<> readLabel(Effect effect, PatternBudget &budget);
    Result<> readText(Subject subject, Effect effect, PatternBudget &budget);
    /// A reading that is no pattern is left out.
    Result<> addReading(const QString &pattern, const QString &flags, PatternBudget &budget);

    QString m_source;
    QList<Pattern> m_patterns;
    QList<Wording> m_wordings;
    ChordMatch m_chords;
};

} // namespace glovebox
