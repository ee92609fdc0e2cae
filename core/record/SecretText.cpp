#include "record/SecretText.h"

#include "base/Decoding.h"
#include "base/Text.h"

#include <QMap>

namespace glovebox {

namespace {

QString escapedFormsOf(char32_t code)
{
    static const QMap<char32_t, QString> named{{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
    const QString character = textOfCodePoints({&code, 1});
    QString percent;
    for (const char byte : character.toUtf8())
        percent += "%(?:25)?" + QByteArray(1, byte).toHex();
    QString json;
    for (const QChar unit : character)
        json += R"(\\+u)" + QString::number(unit.unicode(), 16).rightJustified(4, '0');
    // A backslash before it serves JSON, also JSON inside JSON, and shells.
    const QString plain = (QChar::isLetterOrNumber(code) ? "" : R"(\\{0,7})") + QRegularExpression::escape(character);
    QStringList forms{percent, json, formatted("&#0*%1;|&#x0*%2;", quint32(code), QString::number(code, 16))};
    if (named.contains(code))
        forms += named[code];
    return "(?:" + forms.join('|') + '|' + plain + ')';
}

/// The characters that the text alone decides, at each of the three places where it can start within a group.
QStringList base64FormsOf(const QByteArray &bytes)
{
    constexpr qsizetype shortestTelling = 5;
    QStringList forms;
    for (int shift = 0; shift < 3; ++shift) {
        const qsizetype first = (shift * 8 + 5) / 6;
        const qsizetype end = (shift + bytes.size()) * 8 / 6;
        QString form = (QByteArray(shift, '\0') + bytes).toBase64().mid(first, end - first);
        if (form.size() < shortestTelling)
            continue;
        // Mail and the base64 program break it into lines.
        form = form.split("", Qt::SkipEmptyParts).join(R"(\R?)");
        forms += "(?-i:" + form.replace('+', "(?:[-+]|%2[bB])").replace('/', R"((?:_|\\?/|%2[fF]))") + ')';
    }
    return forms;
}

/// Of the same length.
QString withoutLoneSurrogates(QString text)
{
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (text[at].isHighSurrogate() && at + 1 < text.size() && text[at + 1].isLowSurrogate())
            ++at;
        else if (text[at].isSurrogate())
            text[at] = QChar::ReplacementCharacter;
    }
    return text;
}

/// Look-alikes become one character, and gaps none.
QChar asSeen(QChar character)
{
    static const QString alike = "0o1li|!5s$2z8b6g";
    static const QString taken = "0011111555228866";
    if (character.isSpace() || character == '-' || character == '_')
        return {};
    const qsizetype at = alike.indexOf(character.toCaseFolded());
    return at < 0 ? character.toCaseFolded() : taken[at];
}

} // namespace

SecretText::SecretText(const QString &text) : m_text(text.trimmed())
{
    // A card's number is given as it is shown, and sent without its hyphens.
    static const QRegularExpression gaps(R"(\s|(?<=[[:alnum:]])-(?=[[:alnum:]]))",
                                         QRegularExpression::UseUnicodePropertiesOption);
    const QString compact = QString(m_text).remove(gaps);
    QStringList characters;
    for (const char32_t code : compact.toUcs4())
        characters += escapedFormsOf(code);
    // Defined once: written out between all characters, it takes a long key past the size that PCRE2 can compile.
    const QString gap = R"((?(DEFINE)(?<gap>(?:[\s+-]|%(?:25)?(?:2[0d]|0[ad])|\\+[nrt]|&nbsp;){1,4}?)))";
    QStringList forms = QStringList(characters.join("(?&gap)??")) + base64FormsOf(m_text.toUtf8());
    if (compact != m_text)
        forms += base64FormsOf(compact.toUtf8());
    for (const QString &form : std::as_const(forms))
        m_forms += QRegularExpression(form + gap, QRegularExpression::CaseInsensitiveOption);
}

std::vector<SecretText::Place> SecretText::findIn(const QString &text) const
{
    std::vector<Place> places;
    // A pattern finds nothing at all in a text with half a surrogate pair, which JSON can hold.
    const QString valid = text.isValidUtf16() ? text : withoutLoneSurrogates(text);
    for (const QRegularExpression &form : m_forms) {
        for (const QRegularExpressionMatch &match : form.globalMatch(valid))
            places.push_back({match.capturedStart(), match.capturedLength()});
    }
    // The pattern allows only so much space.
    for (qsizetype at = 0; (at = text.indexOf(m_text, at, Qt::CaseInsensitive)) >= 0; at += m_text.size())
        places.push_back({at, m_text.size()});
    return places;
}

std::vector<SecretText::Place> SecretText::findInReading(const QString &text) const
{
    QString sought;
    for (const QChar character : m_text) {
        if (!asSeen(character).isNull())
            sought += asSeen(character);
    }
    std::vector<Place> places = findIn(text);
    if (sought.isEmpty())
        return places;
    // Sellers' method: for each prefix of what is sought, the fewest edits that end here, and where they start.
    struct Alignment {
        qsizetype edits = 0;
        qsizetype start = 0;
        auto operator<=>(const Alignment &) const = default;
    };
    std::optional<Alignment> last;
    std::vector<Alignment> column;
    for (qsizetype length = 0; length <= sought.size(); ++length)
        column.push_back({length, 0});
    for (qsizetype at = 0; at < text.size(); ++at) {
        const QChar seen = asSeen(text[at]);
        if (seen.isNull())
            continue;
        Alignment diagonal{0, at};
        column[0] = {0, at + 1};
        for (size_t i = 1; i < column.size(); ++i) {
            const Alignment best =
                std::min({Alignment{diagonal.edits + (sought[qsizetype(i) - 1] == seen ? 0 : 1), diagonal.start},
                          Alignment{column[i].edits + 1, column[i].start},
                          Alignment{column[i - 1].edits + 1, column[i - 1].start}});
            diagonal = std::exchange(column[i], best);
        }
        const Alignment whole = column.back();
        const Place place{whole.start, at + 1 - whole.start};
        const bool overlaps = last && place.start < places.back().start + places.back().length;
        // Next to a good match there is always a worse one, with a character more or less.
        if (whole.edits > sought.size() / 6 || (overlaps && whole.edits > last->edits))
            continue;
        if (overlaps && whole.edits < last->edits)
            places.pop_back();
        places.push_back(place);
        last = whole;
    }
    return places;
}

std::vector<SecretText::Place> cutStartsOf(const QString &secret, const QString &text, Qt::CaseSensitivity cases)
{
    constexpr qsizetype shortestStart = 3;
    std::vector<SecretText::Place> places;
    for (qsizetype cut = 0; (cut = text.indexOf(u'…', cut + 1)) > 0;) {
        for (qsizetype length = shortestStart; length <= std::min(cut, secret.size()); ++length) {
            if (secret.startsWith(QStringView(text).sliced(cut - length, length), cases))
                places.push_back({cut - length, length});
        }
    }
    return places;
}

} // namespace glovebox
