#include "http/HttpHead.h"

#include <algorithm>

namespace glovebox {

QByteArrayList HttpHead::values(const QByteArray &name) const
{
    QByteArrayList found;
    for (const auto &[key, text] : headers) {
        if (key.compare(name, Qt::CaseInsensitive) == 0)
            found += text;
    }
    return found;
}

bool HttpHead::hasToken(const QByteArray &name, const QByteArray &token) const
{
    return std::ranges::any_of(value(name).toLower().split(','),
                               [&](const QByteArray &one) { return one.trimmed() == token; });
}

void HttpHead::remove(const QByteArray &name)
{
    headers.removeIf([&](const auto &header) { return header.first.compare(name, Qt::CaseInsensitive) == 0; });
}

void HttpHead::set(const QByteArray &name, const QByteArray &value)
{
    if (values(name) == QByteArrayList{value})
        return;
    remove(name);
    headers.emplace_back(name, value);
}

bool HttpHead::keepsAlive() const
{
    return !isHttp10 && !hasToken("Connection", "close");
}

void HttpHead::removeConnectionHeaders()
{
    for (const char *name : {"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authorization", "TE", "Trailer",
                             "Upgrade", "HTTP2-Settings"})
        remove(name);
}

void HttpHead::setFraming(std::optional<quint64> length)
{
    remove(length ? "Transfer-Encoding" : "Content-Length");
    if (length)
        set("Content-Length", QByteArray::number(*length));
    else
        set("Transfer-Encoding", "chunked");
}

QByteArray HttpHead::serialised() const
{
    QByteArray text = status == 0 ? method + ' ' + target + " HTTP/1.1\r\n"
                                  : "HTTP/1.1 " + QByteArray::number(status) + ' ' + reason + "\r\n";
    for (const auto &[name, content] : headers)
        text += name + ": " + content + "\r\n";
    return text + "\r\n";
}

QByteArray asChunk(const QByteArray &data)
{
    return data.isEmpty() ? data : QByteArray::number(data.size(), 16) + "\r\n" + data + "\r\n";
}

} // namespace glovebox
