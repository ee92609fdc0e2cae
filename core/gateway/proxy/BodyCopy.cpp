#include "gateway/proxy/BodyCopy.h"

#include "base/Units.h"

#include <QStringDecoder>

namespace glovebox {

namespace {

constexpr qsizetype largestCopy = MiB;

bool isTextType(const QByteArray &type)
{
    return type.isEmpty() || type.startsWith("text/") ||
           std::ranges::any_of(QByteArrayList{"json", "xml", "javascript", "form", "graphql", "yaml"},
                               [&type](const QByteArray &part) { return type.contains(part); });
}

QString decodedBody(const QByteArray &bytes, const QString &contentType)
{
    const QByteArray charset = contentType.toLower().section("charset=", 1).section(';', 0, 0).remove('"').toLatin1();
    const auto stated =
        charset == "windows-1252"
            ? QStringConverter::Latin1
            : QStringConverter::encodingForName(charset.trimmed().constData()).value_or(QStringConverter::Utf8);
    return QStringDecoder(QStringConverter::encodingForData(bytes).value_or(stated))(bytes);
}

} // namespace

BodyCopy::BodyCopy(const HttpHead &head, Milliseconds begun)
    : m_body{.isReply = head.status != 0,
             .contentType = QString::fromLatin1(head.value("Content-Type").left(200)),
             .begun = begun}
{
    const QByteArray encoding = head.value("Content-Encoding").toLower();
    if (encoding == "gzip" || encoding == "deflate")
        m_inflater.emplace();
    m_isText = isTextType(head.value("Content-Type").toLower().split(';').first()) &&
               (m_inflater || encoding.isEmpty() || encoding == "identity");
}

void BodyCopy::prepare(HttpHead &request)
{
    if (request.has("Accept-Encoding"))
        request.set("Accept-Encoding", request.value("Accept-Encoding").contains("gzip") ? "gzip" : "identity");
}

std::optional<Body> BodyCopy::of(const GuestRequest &request, Milliseconds begun, const QList<Secret> &secrets)
{
    constexpr qsizetype maxFields = 1000;
    if (request.body.isEmpty())
        return std::nullopt;
    const ShownRequest shown = ShownRequest::of(request.facts, maxFields, largestCopy);
    const bool hidesSome =
        std::ranges::any_of(shown.fields, [](const Field &field) { return field.value == "(hidden)"; });
    BodyCopy copy(hidesSome ? HttpHead() : request.head, begun);
    if (hidesSome) {
        for (const Field &field : shown.fields)
            copy.add(formatted("%1: %2\n", field.name, field.value).toUtf8());
    } else {
        copy.add(request.body);
    }
    copy.m_body.bytes = request.body.size();
    copy.m_body.isCut = copy.m_body.isCut || !request.isWhole;
    return copy.finish(secrets);
}

void BodyCopy::add(const QByteArray &piece)
{
    m_body.bytes += piece.size();
    if (!m_isText || m_body.isCut)
        return;
    const Result<QByteArray> plain = m_inflater ? m_inflater->unpack(piece) : piece;
    m_bytes += plain.value_or(QByteArray());
    m_body.isCut = !plain || m_bytes.size() > largestCopy;
}

std::optional<Body> BodyCopy::finish(const QList<Secret> &secrets)
{
    if (m_bytes.isEmpty())
        return std::nullopt;
    m_body.text = decodedBody(std::exchange(m_bytes, {}), m_body.contentType);
    for (const Secret &secret : secrets) {
        if (secret.isDistinctive())
            m_body.text.replace(QString::fromUtf8(secret.value), QString::fromUtf8(secret.placeholder));
    }
    m_body.text.truncate(largestCopy);
    m_body.text.replace(u'\0', QChar::ReplacementCharacter);
    return m_body;
}

} // namespace glovebox
