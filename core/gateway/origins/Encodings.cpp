#include "gateway/origins/Encodings.h"

#include "base/Decoding.h"
#include "base/Units.h"
#include "gateway/origins/TextMarks.h"
#include "http/Inflater.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

/// Half of a surrogate pair would make the text one that no regular expression reads.
QChar characterNumbered(uint code)
{
    return code > 0xffff || code < 0x20 || QChar::isSurrogate(code) ? QChar(u' ') : QChar(code);
}

QString replacedEach(const QString &text, const QRegularExpression &pattern, auto replacement)
{
    QString result;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch &match : pattern.globalMatch(text)) {
        result += QStringView(text).sliced(copied, match.capturedStart() - copied);
        result += replacement(match.capturedView(1));
        copied = match.capturedEnd();
    }
    return result += QStringView(text).sliced(copied);
}

QByteArray bytesOfBase32(const QByteArray &letters)
{
    QByteArray bytes;
    uint bits = 0;
    int count = 0;
    for (const char c : letters.toUpper()) {
        bits = (bits << 5) | static_cast<uint>(c >= 'A' ? c - 'A' : c - '2' + 26);
        count += 5;
        if (count >= 8) {
            count -= 8;
            bytes += static_cast<char>(bits >> count);
        }
    }
    return bytes;
}

QByteArray bytesOfBase64(const QByteArray &letters)
{
    return QByteArray::fromBase64(QByteArray(letters).replace('-', '+').replace('_', '/'));
}

QByteArray bytesOfHexadecimal(const QByteArray &letters)
{
    // Qt would take an odd digit for the first byte, and not for the last.
    return QByteArray::fromHex(letters.first(letters.size() / 2 * 2));
}

struct TextEncoding {
    QString name;
    QRegularExpression run;
    QByteArray (*decode)(const QByteArray &);
    /// At how many places it may start in a run, since a run can begin with something else.
    qsizetype offsets = 1;
};

const QList<TextEncoding> &textEncodings()
{
    // A long line may be wrapped.
    const auto runOf = [](const QString &letter, int least) {
        return QRegularExpression(formatted(R"((?:%1{60,}+\r?\n)++%1*+|%1{%2,}+)", letter, least));
    };
    static const QList<TextEncoding> encodings{
        {"base64", runOf("[A-Za-z0-9]", 8), bytesOfBase64},
        {"base64", runOf("[A-Za-z0-9+/_-]", 16), bytesOfBase64, 4},
        {"hexadecimal", runOf("[0-9A-Fa-f]", 12), bytesOfHexadecimal, 2},
        {"base32", runOf("[A-Za-z2-7]", 10), bytesOfBase32},
    };
    return encodings;
}

class TextDecoder {
public:
    explicit TextDecoder(const QString &text) : results{{text}}, m_room(8 * text.size() + 64 * KiB) {}

    /// Adds what the text says under one layer of encoding.
    void open(const DecodedText &outer)
    {
        const QString percents =
            outer.text.contains(u'%') ? textOfUtf8(percentDecoded(outer.text.toUtf8())) : outer.text;
        if (const QString plain = withoutEntities(withoutBackslashEscapes(percents)); plain != outer.text)
            keep({plain, outer.encoding});
        for (const TextEncoding &encoding : textEncodings()) {
            QString found;
            for (const QRegularExpressionMatch &match : encoding.run.globalMatch(outer.text)) {
                const QByteArray letters = match.capturedView().toLatin1().replace('\r', "").replace('\n', "");
                for (qsizetype offset = 0; offset < encoding.offsets; ++offset)
                    found += textIn(encoding.decode(letters.sliced(offset)));
            }
            keep({found, outer.encoding.isEmpty() ? encoding.name : outer.encoding});
        }
    }

    QList<DecodedText> results;

private:
    void keep(DecodedText decoded)
    {
        if (decoded.text.isEmpty() || decoded.text.size() > m_room)
            return;
        m_room -= decoded.text.size();
        results += std::move(decoded);
    }

    /// Empty unless most of it is text.
    QString textIn(QByteArray bytes)
    {
        constexpr int maxUnpackings = 4;
        const bool isPacked =
            bytes.startsWith("\x1f\x8b") || bytes.startsWith("\x78\x9c") || bytes.startsWith("\x78\xda");
        if (isPacked && ++m_unpackings <= maxUnpackings)
            bytes = Inflater().unpack(bytes).value_or(QByteArray()).left(m_room / 2);
        const QString text = textOfUtf8(bytes);
        const auto isNoise = [](QChar c) { return c == QChar::ReplacementCharacter || (c < u' ' && !c.isSpace()); };
        return 5 * std::ranges::count_if(text, isNoise) < text.size() ? text + textBreak : QString();
    }

    qsizetype m_room;
    int m_unpackings = 0;
};

} // namespace

QList<DecodedText> decodingsOf(const QString &untrusted)
{
    constexpr int maxLayers = 3;
    TextDecoder decoder(untrusted);
    qsizetype opened = 0;
    for (int layer = 0; layer < maxLayers; ++layer) {
        for (const qsizetype end = decoder.results.size(); opened < end; ++opened)
            decoder.open(DecodedText(decoder.results[opened]));
    }
    return decoder.results;
}

QString withoutEntities(const QString &untrusted)
{
    static const QRegularExpression entity(R"(&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});)");
    static const QHash<QString, QChar> named{{"amp", u'&'},  {"lt", u'<'},    {"gt", u'>'},
                                             {"quot", u'"'}, {"apos", u'\''}, {"commat", u'@'}};
    return replacedEach(untrusted, entity, [](QStringView name) {
        if (!name.startsWith(u'#'))
            return named.value(name.toString(), u' ');
        return characterNumbered(name[1].isDigit() ? name.sliced(1).toUInt() : name.sliced(2).toUInt(nullptr, 16));
    });
}

QString withoutBackslashEscapes(const QString &untrusted)
{
    static const QRegularExpression escape(R"(\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt/"'\\]))");
    return replacedEach(untrusted, escape, [](QStringView name) {
        if (name.size() > 1)
            return characterNumbered(name.sliced(1).toUInt(nullptr, 16));
        return name[0].isLetter() ? QChar(u'\n') : name[0];
    });
}

} // namespace glovebox
