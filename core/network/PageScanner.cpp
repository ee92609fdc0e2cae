#include "network/PageScanner.h"

#include "base/Units.h"
#include "policy/Host.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype longestUrlStart = 300;
constexpr qsizetype longestTag = 64 * KiB;

void collectHosts(QByteArrayView text, QSet<QString> &hosts)
{
    static const QRegularExpression url(R"([="'`(,] ?(?:https?:)?\\?/\\?/([a-z0-9._-]{3,253})[/\\:?#"'`) >])");
    for (const QRegularExpressionMatch &match : url.globalMatch(QString::fromLatin1(text))) {
        if (const auto host = canonicalHost(match.captured(1)))
            hosts += *host;
    }
}

} // namespace

std::optional<PageScanner> PageScanner::forContentType(const QByteArray &contentType)
{
    const QByteArray type = contentType.toLower();
    PageScanner scanner;
    scanner.m_isHtml = type.contains("html");
    if (scanner.m_isHtml || type.contains("css") || type.contains("script") || type.contains("json"))
        return scanner;
    return std::nullopt;
}

QSet<QString> PageScanner::scan(const QByteArray &untrusted)
{
    static const QSet<QByteArray> loadsNothing{"", "a", "area", "form", "input", "button"};
    QSet<QString> hosts;
    const QByteArray text = m_pending + untrusted.toLower();
    qsizetype position = 0;
    while (position < text.size()) {
        if (!m_isHtml || !m_closer.isEmpty()) {
            const qsizetype end = m_isHtml ? text.indexOf(m_closer, position) : -1;
            if (m_closer != "-->")
                collectHosts(QByteArrayView(text).first(end < 0 ? text.size() : end).sliced(position), hosts);
            position = end < 0 ? std::max(position, text.size() - longestUrlStart) : end;
            if (end < 0)
                break;
            m_closer.clear();
        }
        const qsizetype start = text.indexOf('<', position);
        const qsizetype end = start < 0 ? -1 : text.indexOf('>', start);
        if (end < 0) {
            position = start < 0 || text.size() - start > longestTag ? text.size() : start;
            break;
        }
        const QByteArray tag = text.sliced(start, end + 1 - start);
        const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
        const QByteArray name = tag.sliced(1, std::find_if_not(tag.begin() + 1, tag.end(), isLetter) - tag.begin() - 1);
        if (name == "script" || name == "style")
            m_closer = "</" + name;
        else if (tag.startsWith("<!--") && !tag.endsWith("-->"))
            m_closer = "-->";
        if (tag.count('/') > 1 && !loadsNothing.contains(name))
            collectHosts(tag, hosts);
        position = end + 1;
    }
    m_pending = text.sliced(position);
    return hosts;
}

} // namespace glovebox
