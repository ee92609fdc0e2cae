#include "gateway/pages/PageScanner.h"

#include "base/Units.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype maxLinkLength = 2 * KiB;
constexpr qsizetype maxTagLength = 64 * KiB;

/// Without the escapes that JSON and HTML put into addresses.
QString unescapedLink(QString link)
{
    static const QRegularExpression ampersand(R"(&amp;|&#0*38;|&#x26;|\\u0026)");
    static const QRegularExpression slash(R"(\\/|\\u002[fF]|&#x2[fF];)");
    static const QRegularExpression rest(R"((&quot;|&#0*39;|\\).*)");
    return link.replace(ampersand, "&").replace(slash, "/").replace("\\u003d", "=").remove(rest);
}

} // namespace

std::optional<PageScanner> PageScanner::forContentType(const QByteArray &contentType, const QUrl &page,
                                                       bool withRelative)
{
    const QByteArray type = contentType.toLower();
    PageScanner scanner;
    scanner.m_base = page;
    scanner.m_withRelative = withRelative;
    scanner.m_isHtml = type.contains("html");
    scanner.m_isScript = type.contains("script");
    if (scanner.m_isHtml || scanner.m_isScript || type.contains("css") || type.contains("json"))
        return scanner;
    return std::nullopt;
}

void PageScanner::collect(QByteArrayView text, bool isScript, QList<PageLink> &links) const
{
    static const QRegularExpression absolute(
        R"((?|\( ?((?:https?:)?//[^\s"'`<>)]{3,2000}+)|[="'`,] ?((?:https?:)?\\?/\\?/[^\s"'`<>]{3,2000}+))(?=[\s"'`<>)](.{0,3})))",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression relative(
        R"(["'(](?!//)([\w@~%+./-]{1,300}\.[a-z][a-z0-9]{1,5}(?:\?[^\s"'<>)]{0,300}+)?)(?=[#"')]))");
    const QString content = QString::fromUtf8(text);
    for (const QRegularExpressionMatch &match : absolute.globalMatch(content)) {
        const QString link = unescapedLink(match.captured(1));
        const QUrl url = m_base.resolved(QUrl(link.section("${", 0, 0)));
        const bool goesOn = link.contains("${") || match.captured(2).trimmed().startsWith('+');
        links += {url, isScript && (goesOn || !url.fileName().contains('.'))};
    }
    if (!m_withRelative)
        return;
    for (const QRegularExpressionMatch &match : relative.globalMatch(content))
        links += {m_base.resolved(QUrl(unescapedLink(match.captured(1))))};
}

void PageScanner::readTag(const QByteArray &tag, QList<PageLink> &links)
{
    static const QSet<QByteArray> loadsNothing{"", "a", "area", "form", "input", "button"};
    const QByteArray lowered = tag.toLower();
    const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
    const QByteArray name =
        lowered.sliced(1, std::find_if_not(lowered.begin() + 1, lowered.end(), isLetter) - lowered.begin() - 1);
    if (name == "script" || name == "style")
        m_closer = "</" + name;
    else if (tag.startsWith("<!--") && !tag.endsWith("-->"))
        m_closer = "-->";
    const qsizetype before = links.size();
    if ((m_withRelative || tag.count('/') > 1) && !loadsNothing.contains(name))
        collect(tag, false, links);
    if (name == "base" && links.size() > before) {
        m_base = links[before].url;
        m_withRelative = true;
    }
}

QList<PageLink> PageScanner::scan(const QByteArray &untrusted)
{
    QList<PageLink> links;
    const QByteArray text = m_pending + untrusted;
    const QByteArray lowered = m_isHtml ? text.toLower() : QByteArray();
    qsizetype position = 0;
    while (position < text.size()) {
        if (!m_isHtml || !m_closer.isEmpty()) {
            const qsizetype end = m_isHtml ? lowered.indexOf(m_closer, position) : -1;
            if (m_closer != "-->") {
                collect(QByteArrayView(text).first(end < 0 ? text.size() : end).sliced(position),
                        m_isScript || m_closer == "</script", links);
            }
            position = end < 0 ? std::max(position, text.size() - maxLinkLength) : end;
            if (end < 0)
                break;
            m_closer.clear();
        }
        const qsizetype start = text.indexOf('<', position);
        const qsizetype end = start < 0 ? -1 : text.indexOf('>', start);
        if (end < 0) {
            position = start < 0 || text.size() - start > maxTagLength ? text.size() : start;
            break;
        }
        readTag(text.sliced(start, end + 1 - start), links);
        position = end + 1;
    }
    m_pending = text.sliced(position);
    return links;
}

} // namespace glovebox
