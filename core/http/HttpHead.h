#pragma once

#include <QByteArrayList>

#include <optional>

namespace glovebox {

using HttpHeaders = QList<std::pair<QByteArray, QByteArray>>;

/// The start line and headers of a request or a reply. Header names ignore case.
struct HttpHead {
    QByteArray method;
    QByteArray target;
    /// 0 in a request.
    int status = 0;
    QByteArray reason;
    bool isHttp10 = false;
    HttpHeaders headers;

    QByteArrayList values(const QByteArray &name) const;
    /// All values, joined with commas.
    QByteArray value(const QByteArray &name) const { return values(name).join(", "); }
    bool has(const QByteArray &name) const { return !values(name).isEmpty(); }
    bool hasToken(const QByteArray &name, const QByteArray &token) const;
    void remove(const QByteArray &name);
    void set(const QByteArray &name, const QByteArray &value);

    bool isGrpc() const { return value("Content-Type").startsWith("application/grpc"); }
    bool keepsAlive() const;
    /// Removes the headers that concern only the connection that they came on.
    void removeConnectionHeaders();
    /// A length, or chunks if there is none.
    void setFraming(std::optional<quint64> length);
    QByteArray serialised() const;
};

/// `data` as one chunk; nothing if it is empty.
QByteArray asChunk(const QByteArray &data);
inline constexpr auto lastChunk = "0\r\n\r\n";

} // namespace glovebox
