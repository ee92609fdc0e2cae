#include "base/Url.h"

#include "base/Decoding.h"

#include <QRegularExpression>

namespace glovebox {

std::optional<Url> Url::parse(const QByteArray &untrusted)
{
    static const QRegularExpression start(R"(\A([A-Za-z]+)://([^/?#]*)/?)");
    const QRegularExpressionMatch match = start.match(QString::fromLatin1(untrusted));
    if (!match.hasMatch())
        return std::nullopt;
    Url url = ofTarget('/' + untrusted.mid(match.capturedEnd()));
    url.scheme = match.captured(1).toLatin1().toLower();
    url.authority = match.captured(2).toLatin1();
    return url;
}

Url Url::ofTarget(const QByteArray &untrusted)
{
    const qsizetype end = untrusted.contains('?') ? untrusted.indexOf('?') : untrusted.size();
    return {.path = untrusted.left(end), .query = untrusted.mid(end)};
}

Url Url::withoutDotSegments() const
{
    const QByteArrayList segments = path.mid(path.startsWith('/') ? 1 : 0).split('/');
    QByteArrayList kept;
    for (const QByteArray &segment : segments) {
        const QByteArray plain = percentDecoded(segment);
        if (plain == ".." && !kept.isEmpty())
            kept.removeLast();
        if (plain != "." && plain != "..")
            kept += segment;
        else if (&segment == &segments.last())
            kept += QByteArray();
    }
    return {scheme, authority, '/' + kept.join('/'), query};
}

} // namespace glovebox
