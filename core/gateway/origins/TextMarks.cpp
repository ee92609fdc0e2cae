#include "gateway/origins/TextMarks.h"

#include <QStringList>

#include <algorithm>
#include <optional>
#include <span>

namespace glovebox {

namespace {

using MarkKind = TextMark::Kind;

constexpr quint64 fnvBasis = 0xcbf29ce484222325;

constexpr quint64 hashedOn(quint64 hash, quint64 value)
{
    constexpr quint64 fnvPrime = 0x100000001b3;
    return (hash ^ value) * fnvPrime;
}

char16_t foldedUnit(QChar c)
{
    const char16_t unit = c.unicode();
    return unit >= 0x80 ? c.toCaseFolded().unicode() : unit >= 'A' && unit <= 'Z' ? char16_t(unit | 0x20) : unit;
}

bool isAsciiDigit(QChar c)
{
    return c >= u'0' && c <= u'9';
}

bool isInWord(QChar c)
{
    return c.isLetterOrNumber() || (c.unicode() >= 0x80 && c.isMark());
}

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
bool isIdeograph(QChar c)
{
    return c.unicode() >= 0x3040 && c.unicode() <= 0x9fff;
}

struct TextWord {
    /// What lies between it and the word before. Identifiers and paths are tight, and "4111 1111" may be one number.
    enum class Gap : quint8 { Break, Loose, Space, Hyphen, Tight };

    qsizetype start = 0;
    qsizetype end = 0;
    quint64 hash = fnvBasis;
    qsizetype digits = 0;
    Gap gap = Gap::Break;

    qsizetype size() const { return end - start; }
    QStringView in(QStringView text) const { return text.sliced(start, size()); }
};

TextWord::Gap gapOf(QStringView between)
{
    using Gap = TextWord::Gap;
    if (between.size() == 1 && (between[0] == u' ' || between[0] == u'\xa0' || between[0] == u'-'))
        return between[0] == u'-' ? Gap::Hyphen : Gap::Space;
    if (between.contains(textBreak))
        return Gap::Break;
    const auto joins = [](QChar c) { return QStringView(u"-_./@:=&?").contains(c); };
    return !between.isEmpty() && std::ranges::all_of(between, joins) ? Gap::Tight : Gap::Loose;
}

std::vector<TextWord> textWordsOf(QStringView text)
{
    std::vector<TextWord> words;
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (!isInWord(text[at]))
            continue;
        if (words.empty()) {
            words.push_back({at});
        } else if (const qsizetype last = words.back().end;
                   last != at || isIdeograph(text[at]) || isIdeograph(text[at - 1])) {
            words.push_back({.start = at, .gap = gapOf(text.sliced(last, at - last))});
        }
        TextWord &word = words.back();
        word.end = at + 1;
        word.hash = hashedOn(word.hash, foldedUnit(text[at]));
        word.digits += isAsciiDigit(text[at]) ? 1 : 0;
    }
    return words;
}

TextMark markOfWords(std::span<const TextWord> words, MarkKind kind)
{
    quint64 hash = static_cast<quint64>(kind);
    for (const TextWord &word : words)
        hash = hashedOn(hash ^ (hash >> 29), word.hash);
    return {hash, words.front().start, words.back().end, kind};
}

bool isYear(QStringView digits)
{
    return digits.size() == 4 && (digits.startsWith(u"19") || digits.startsWith(u"20"));
}

std::optional<MarkKind> kindOfNumber(QStringView digits)
{
    if (std::ranges::count(digits, digits.back()) >= digits.size() - 1)
        return std::nullopt;
    const bool mayBeUnixTime = digits.front() == u'1' && (digits.size() == 10 || digits.size() == 13);
    if (digits.size() >= 10)
        return mayBeUnixTime ? MarkKind::ShortCode : MarkKind::Code;
    const bool isDate = digits.size() == 8 && isYear(digits.first(4)) && digits.sliced(4, 2).toInt() <= 12 &&
                        digits.last(2).toInt() <= 31;
    return isDate || digits.endsWith(u"000") ? std::nullopt : std::optional(MarkKind::ShortCode);
}

/// "windows10" and "sha256sum" are words, and "Summer2024" and "x7k9p2" are codes.
std::optional<MarkKind> kindOfCode(QStringView code)
{
    const qsizetype digits = std::ranges::count_if(code, isAsciiDigit);
    if (code.size() < 6 || digits == 0)
        return std::nullopt;
    if (digits == code.size())
        return kindOfNumber(code);
    int changes = 0;
    for (qsizetype at = 1; at < code.size(); ++at)
        changes += isAsciiDigit(code[at]) != isAsciiDigit(code[at - 1]) ? 1 : 0;
    if (changes < 3 && (digits < 4 || code.size() < 8))
        return std::nullopt;
    return code.size() >= 16 ? MarkKind::Code : MarkKind::ShortCode;
}

void addCode(QStringView code, qsizetype start, qsizetype end, std::vector<TextMark> &marks)
{
    if (const auto kind = kindOfCode(code))
        marks.push_back({stableHash(code), start, end, *kind});
}

bool startsIban(QStringView text, const TextWord &word)
{
    return word.size() == 4 && word.digits == 2 && text[word.start].isLetter() && text[word.start + 1].isLetter();
}

/// How many of these words belong to the number that starts with the first.
size_t groupsOfNumber(QStringView text, std::span<const TextWord> words)
{
    constexpr size_t maxGroups = 9;
    const bool isIban = startsIban(text, words.front());
    size_t count = 1;
    for (; count < std::min(words.size(), maxGroups); ++count) {
        const TextWord &word = words[count];
        const bool isBanksName = isIban && count == 1 && word.size() == 4;
        if ((word.gap != TextWord::Gap::Space && word.gap != TextWord::Gap::Hyphen) ||
            (word.digits == 0 && !isBanksName) || (word.gap == TextWord::Gap::Space && startsIban(text, word)))
            break;
    }
    return count;
}

/// A number in groups has the mark that it would have without them. In a page, other numbers may follow it.
void addGroupedCode(QStringView text, std::span<const TextWord> groups, bool withBeginnings,
                    std::vector<TextMark> &marks)
{
    const bool isDate = (isYear(groups[0].in(text)) && groups[1].size() == 2) ||
                        (groups.size() > 2 && groups[1].size() == 2 && isYear(groups[2].in(text)));
    QString code = groups.front().in(text).toString();
    for (size_t last = 1; last < groups.size() && !isDate; ++last) {
        code += groups[last].in(text);
        const bool isTwoHalves = last == 1 && groups[0].size() == groups[1].size() && !isYear(groups[0].in(text));
        if ((withBeginnings || last + 1 == groups.size()) && (code.size() >= 9 || isTwoHalves))
            addCode(code, groups.front().start, groups[last].end, marks);
    }
}

void addCodes(QStringView text, std::span<const TextWord> words, bool withBeginnings, std::vector<TextMark> &marks)
{
    size_t nextNumber = 0;
    for (size_t index = 0; index < words.size(); ++index) {
        const TextWord &word = words[index];
        if (word.digits == 0)
            continue;
        addCode(word.in(text), word.start, word.end, marks);
        if (index < nextNumber)
            continue;
        const size_t groups = groupsOfNumber(text, words.subspan(index));
        nextNumber = index + groups;
        if (groups > 1)
            addGroupedCode(text, words.subspan(index, groups), withBeginnings, marks);
    }
}

void addEmails(QStringView text, std::vector<TextMark> &marks)
{
    // As in "logo@2x.png".
    static const QStringList fileTypes{"avif", "css", "gif", "jpeg", "jpg", "js", "png", "svg", "webp"};
    const auto isPart = [](QChar c, QStringView others) {
        return (c.isLetterOrNumber() && !isIdeograph(c)) || others.contains(c);
    };
    for (qsizetype sign = text.indexOf(u'@'); sign >= 0; sign = text.indexOf(u'@', sign + 1)) {
        qsizetype start = sign;
        qsizetype end = sign + 1;
        while (start > 0 && isPart(text[start - 1], u"._+-"))
            --start;
        while (end < text.size() && isPart(text[end], u".-"))
            ++end;
        while (start < sign && !text[start].isLetterOrNumber())
            ++start;
        while (end > sign + 1 && !text[end - 1].isLetterOrNumber())
            --end;
        const QStringView domain = text.sliced(sign, end - sign);
        const QStringView top = domain.sliced(domain.lastIndexOf(u'.') + 1);
        if (start < sign && top.size() >= 2 && top.front().isLetter() && !fileTypes.contains(top, Qt::CaseInsensitive))
            marks.push_back({stableHash(text.sliced(start, end - start)), start, end, MarkKind::Email});
    }
}

/// For each word, the shortest passage that ends with it.
void addPassages(QStringView text, std::span<const TextWord> words, bool onlyProse, std::vector<TextMark> &marks)
{
    constexpr size_t leastWords = 5;
    constexpr qsizetype leastLetters = 24;
    for (size_t last = 0; last < words.size(); ++last) {
        qsizetype letters = 0;
        size_t tightGaps = 0;
        for (size_t count = 1; count <= last + 1; ++count) {
            const TextWord &first = words[last + 1 - count];
            letters += isIdeograph(text[first.start]) ? 2 : first.size();
            if (count >= leastWords && letters >= leastLetters) {
                // A package's name or a path is the same everywhere, and tells nobody anything.
                if (!onlyProse || 2 * tightGaps < count)
                    marks.push_back(markOfWords(words.subspan(last + 1 - count, count), MarkKind::Passage));
                break;
            }
            if (first.gap == TextWord::Gap::Break)
                break;
            tightGaps += first.gap >= TextWord::Gap::Hyphen ? 1 : 0;
        }
    }
}

} // namespace

std::vector<TextMark> marksOfRead(QStringView untrusted)
{
    const std::vector<TextWord> words = textWordsOf(untrusted);
    std::vector<TextMark> marks;
    addEmails(untrusted, marks);
    addCodes(untrusted, words, true, marks);
    addPassages(untrusted, words, true, marks);
    for (size_t index = 0; index < words.size(); ++index) {
        marks.push_back(markOfWords(std::span(words).subspan(index, 1), MarkKind::Name));
        if (words[index].gap != TextWord::Gap::Break)
            marks.push_back(markOfWords(std::span(words).subspan(index - 1, 2), MarkKind::Name));
    }
    return marks;
}

std::vector<TextMark> marksOfSent(QStringView untrusted)
{
    const std::vector<TextWord> words = textWordsOf(untrusted);
    std::vector<TextMark> marks;
    addEmails(untrusted, marks);
    addCodes(untrusted, words, false, marks);
    addPassages(untrusted, words, false, marks);
    return marks;
}

std::vector<TextMark> marksOfName(QStringView untrusted)
{
    const std::vector<TextWord> words = textWordsOf(untrusted);
    std::vector<TextMark> marks;
    if (words.size() == 1)
        marks.push_back(markOfWords(words, MarkKind::Name));
    for (size_t index = 1; index < words.size(); ++index)
        marks.push_back(markOfWords(std::span(words).subspan(index - 1, 2), MarkKind::Name));
    return marks;
}

TextMark markOfPassword(QStringView untrusted)
{
    return {stableHash(untrusted, stableHash(u"/password")), 0, untrusted.size(), TextMark::Kind::Code};
}

std::vector<quint64> wordHashesOf(QStringView untrusted)
{
    std::vector<quint64> hashes;
    std::ranges::transform(textWordsOf(untrusted), std::back_inserter(hashes), &TextWord::hash);
    return hashes;
}

quint64 stableHash(QStringView text, quint64 seed)
{
    quint64 hash = fnvBasis ^ seed;
    for (const QChar c : text)
        hash = hashedOn(hash, foldedUnit(c));
    return hash;
}

} // namespace glovebox
