#pragma once

#include "base/Result.h"

#include <QList>
#include <QStringList>

#include <optional>

namespace glovebox {

/// An X keysym: every dialect's key names resolve to these.
using Keysym = quint32;

/// Keys that are down together, in the order of pressing.
using Chord = QList<Keysym>;

/// Whether a lone "A" means the capital letter, or only names the key. Inside a chord it always only names the key.
enum class LetterCase { Matters, Ignored };

Result<Chord> parseChord(const QStringList &names, LetterCase letterCase = LetterCase::Matters);

/// Names joined by "+", or after a modifier by "-" or a space. The plus key is "plus", or a "+" where a name would
/// stand.
Result<Chord> parseChord(const QString &text, LetterCase letterCase = LetterCase::Matters);

/// One chord, unless a key is named again: then each key in turn, with the modifiers that stand before it.
Result<QList<Chord>> parseKeyPresses(const QStringList &names, LetterCase letterCase);
/// The same from text, in which spaces also separate chords, as xdotool takes them.
Result<QList<Chord>> parseKeyPresses(const QString &text, LetterCase letterCase);
Result<QList<Chord>> parseChordSequence(const QString &text);

bool isModifier(Keysym key);

/// The printable character that the key types, if any.
std::optional<char32_t> characterOf(Keysym key);
Keysym keysymOf(char32_t character);

/// The one way to write a chord, as in "ctrl+shift+Return": modifiers first, left and right ones alike.
QString chordName(const Chord &chord);

/// chordName(), then the other names by which a policy's author may know the chord's last key.
QStringList chordSpellings(const Chord &chord);

} // namespace glovebox
