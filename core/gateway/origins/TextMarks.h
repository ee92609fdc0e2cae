#pragma once

#include <QStringView>

#include <vector>

namespace glovebox {

/// No mark reaches across this character.
inline constexpr QChar textBreak = u'\x1f';

/// A part of a text by which it can be known again, whatever its case, its spacing and its punctuation.
struct TextMark {
    enum class Kind : quint8 {
        /// A word or two. It tells where a recipient's name was seen, and is too common to count as carried.
        Name,
        /// Five or more words in a row.
        Passage,
        /// Such as a code for signing in. Two sites may have the same by chance.
        ShortCode,
        /// Such as a key or an account's number.
        Code,
        Email,
    };

    quint64 hash = 0;
    qsizetype start = 0;
    qsizetype end = 0;
    Kind kind = Kind::Name;

    bool isProse() const { return kind <= Kind::Passage; }
};

/// The marks to remember of a text that can be read.
std::vector<TextMark> marksOfRead(QStringView untrusted);
/// The marks to look for in a text that is sent.
std::vector<TextMark> marksOfSent(QStringView untrusted);
/// Those among marksOfRead() that any text has in which this name or postal address stands.
std::vector<TextMark> marksOfName(QStringView untrusted);
/// Exactly this value, however plain a word it is.
TextMark markOfPassword(QStringView untrusted);

std::vector<quint64> wordHashesOf(QStringView untrusted);
/// The same in every process, since a fork takes over what its parent has read.
quint64 stableHash(QStringView text, quint64 seed = 0);

} // namespace glovebox
