#include "base/Text.h"

#include <QRegularExpression>

#include <algorithm>
#include <numeric>
#include <vector>

namespace glovebox {

namespace {

bool isInvisible(char32_t code)
{
    switch (QChar::category(code)) {
    case QChar::Other_Control:
    case QChar::Other_Format:
    case QChar::Other_Surrogate:
    case QChar::Other_PrivateUse:
    case QChar::Other_NotAssigned:
    case QChar::Separator_Line:
    case QChar::Separator_Paragraph:
        return true;
    case QChar::Separator_Space:
        return code != U' ';
    default:
        break;
    }
    // Unicode files these under letters, marks and symbols, but they draw nothing. U+FE0F stays: emoji need it.
    const bool filler = code == 0x34f || code == 0x115f || code == 0x1160 || code == 0x17b4 || code == 0x17b5 ||
                        code == 0x2800 || code == 0x3164 || code == 0xffa0;
    const bool variationSelector = (code >= 0x180b && code <= 0x180f) || (code >= 0xfe00 && code <= 0xfe0e) ||
                                   (code >= 0xe0100 && code <= 0xe01ef);
    return filler || variationSelector;
}

/// Levenshtein distance, counting two swapped neighbours as one edit.
qsizetype editDistance(const QString &from, const QString &to)
{
    std::vector<qsizetype> beforeLast(to.size() + 1);
    std::vector<qsizetype> last(to.size() + 1);
    std::vector<qsizetype> row(to.size() + 1);
    std::iota(last.begin(), last.end(), 0);
    for (qsizetype i = 1; i <= from.size(); ++i) {
        row[0] = i;
        for (qsizetype j = 1; j <= to.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                row[j] = std::min(row[j], beforeLast[j - 2] + 1);
        }
        beforeLast.swap(last);
        last.swap(row);
    }
    return last.back();
}

} // namespace

QString visibleText(const QString &untrusted, LineBreaks lineBreaks)
{
    QString result;
    result.reserve(untrusted.size());
    for (const char32_t code : untrusted.toStdU32String()) {
        if (code == U'\n')
            result += lineBreaks == LineBreaks::Keep ? "\n" : "\\n";
        else if (code == U'\r')
            result += "\\r";
        else if (code == U'\t')
            result += "\\t";
        else if (isInvisible(code))
            result += "\\u{" + QString::number(code, 16) + '}';
        else
            result += QChar::fromUcs4(code);
    }
    return result;
}

QString elided(const QString &text, qsizetype limit)
{
    if (text.size() <= limit)
        return text;
    QString start = text.left(limit - 1);
    if (!start.isEmpty() && start.back().isHighSurrogate())
        start.chop(1);
    return start + u'…';
}

QString inQuotes(const QString &untrusted)
{
    constexpr qsizetype maxQuoteLength = 80;
    return '"' + visibleText(elided(untrusted, maxQuoteLength)) + '"';
}

QString shellLine(QStringList words)
{
    static const QRegularExpression plainWord(R"(\A[\w@%+=:,./-]+\z)");
    for (QString &word : words) {
        if (!plainWord.match(word).hasMatch())
            word = '\'' + word.replace('\'', "'\\''") + '\'';
    }
    return words.join(' ');
}

QString didYouMean(const QString &word, const QStringList &candidates)
{
    constexpr qsizetype maxWordLength = 64;
    if (word.size() > maxWordLength)
        return {};
    QString nearest;
    qsizetype nearestDistance = std::max<qsizetype>(1, word.size() / 3) + 1;
    for (const QString &candidate : candidates) {
        const qsizetype distance = editDistance(word.toLower(), candidate.toLower());
        if (distance < nearestDistance) {
            nearest = candidate;
            nearestDistance = distance;
        }
    }
    return nearest.isEmpty() ? QString() : formatted(" Did you mean %1?", inQuotes(nearest));
}

} // namespace glovebox
