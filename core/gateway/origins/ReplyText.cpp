#include "gateway/origins/ReplyText.h"

#include "base/Decoding.h"
#include "base/Units.h"
#include "gateway/origins/Encodings.h"
#include "gateway/origins/TextMarks.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>
#include <cctype>

namespace glovebox {

namespace {

constexpr qsizetype repeatedBytes = 512;

} // namespace

ReplyText::ReplyText(const HttpHead &reply)
{
    const QByteArray whole = reply.value("Content-Type").toLower();
    const QByteArray type = whole.split(';').first().trimmed();
    if (type.isEmpty() || type.endsWith("html") || (type.endsWith("xml") && !type.startsWith("image/")))
        m_format = Format::Tags;
    else if (type.endsWith("json") || type == "text/event-stream")
        m_format = Format::Json;
    else if (type != "message/rfc822" && (!type.startsWith("text/") || type == "text/css" || type.endsWith("script")))
        return;
    const QByteArray encoding = reply.value("Content-Encoding").toLower();
    if (encoding == "gzip" || encoding == "deflate")
        m_inflater = std::make_unique<Inflater>();
    else if (!encoding.isEmpty() && encoding != "identity")
        return;
    m_hasNoType = type.isEmpty();
    m_isLatin1 = whole.contains("8859-1") || whole.contains("1252");
    m_room = 4 * MiB;
}

void ReplyText::read(const QByteArray &untrusted, const std::function<void(const ReadText &)> &take)
{
    const Result<QByteArray> plain = m_inflater ? m_inflater->unpack(untrusted) : untrusted;
    if (!plain || (std::exchange(m_hasNoType, false) && plain->left(KiB).contains('\0')))
        m_room = 0;
    for (qsizetype at = 0; wantsMore() && at < plain->size(); at += slice)
        take(readSlice(plain->mid(at, slice)));
}

ReadText ReplyText::readSlice(const QByteArray &bytes)
{
    // What is read again counts too, or a reply in tiny pieces would take very long.
    m_room -= bytes.size() + m_pending.size() + repeatedBytes;
    if (m_format == Format::Tags)
        splitAtTags(bytes);
    else
        m_shown += bytes;

    ReadText piece{takeText(m_shown), withoutEntities(withoutBackslashEscapes(takeText(m_markup)))};
    if (m_format == Format::Json) {
        static const QRegularExpression quote(R"re((?<!\\)")re");
        // Its strings may hold JSON again, or HTML.
        piece.shown = withoutBackslashEscapes(withoutBackslashEscapes(piece.shown.replace(quote, textBreak)));
    }
    if (m_format != Format::Plain)
        piece.shown = withoutEntities(piece.shown);
    return piece;
}

QString ReplyText::takeText(QByteArray &bytes) const
{
    const QByteArray all = std::exchange(bytes, bytes.right(repeatedBytes));
    return m_isLatin1 ? QString::fromLatin1(all) : textOfUtf8(all);
}

void ReplyText::splitAtTags(const QByteArray &bytes)
{
    constexpr qsizetype longestTag = 64 * KiB;
    const QByteArray text = m_pending + bytes;
    const QByteArray lowered = text.toLower();
    qsizetype at = 0;
    const auto moveUpTo = [&](qsizetype end, QByteArray &into) {
        into += QByteArrayView(text).sliced(at, end - at);
        at = end;
    };
    while (at < text.size()) {
        if (!m_closer.isEmpty()) {
            const qsizetype end = lowered.indexOf(m_closer, at);
            moveUpTo(end < 0 ? std::max(at, text.size() - m_closer.size()) : end, m_markup);
            if (end < 0)
                break;
            m_closer.clear();
        }
        const qsizetype start = text.indexOf('<', at);
        moveUpTo(start < 0 ? text.size() : start, m_shown);
        if (at + 1 >= text.size())
            break;
        // Comments and CDATA stay text, since a program shows them.
        if (const char next = lowered[at + 1]; next != '/' && (next < 'a' || next > 'z')) {
            moveUpTo(at + 1, m_shown);
        } else if (const qsizetype end = text.indexOf('>', at); end >= 0) {
            readTag(text.sliced(at, end + 1 - at));
            moveUpTo(end + 1, m_markup);
        } else if (text.size() - at > longestTag) {
            m_closer = ">";
        } else {
            break;
        }
    }
    m_pending = text.sliced(at);
}

void ReplyText::readTag(const QByteArray &tag)
{
    static const QSet<QByteArray> withinLine{"a", "b", "code", "em", "font", "i", "mark", "span", "strong", "u"};
    static const QRegularExpression value(R"re(\svalue\s*=\s*(?|"([^"]*)"|'([^']*)'|([^\s>]+)))re",
                                          QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression hidden(R"(\stype\s*=\s*["']?hidden)", QRegularExpression::CaseInsensitiveOption);
    const bool closes = tag[1] == '/';
    const auto *start = tag.begin() + (closes ? 2 : 1);
    const auto *end = std::find_if_not(start, tag.end(), [](unsigned char c) { return std::isalnum(c) != 0; });
    const QByteArray name = QByteArray(start, end - start).toLower();
    if (!closes && (name == "script" || name == "style") && !tag.endsWith("/>"))
        m_closer = "</" + name;
    if (name == "input" && !QString::fromLatin1(tag).contains(hidden))
        m_shown += '\n' + value.match(QString::fromLatin1(tag)).captured(1).toLatin1() + '\n';
    else if (!withinLine.contains(name) && name != "wbr")
        m_shown += '\n';
    else if (name != "wbr" && !m_shown.endsWith(' '))
        m_shown += ' ';
}

} // namespace glovebox
