#include "secrets/Secret.h"

#include "base/Clock.h"
#include "base/Ids.h"
#include "base/Json.h"

namespace glovebox {

namespace {

constexpr qsizetype shortestDistinctive = 6;
constexpr unsigned rollingBase = 31'337;

} // namespace

TextDigest TextDigest::of(const QByteArray &text, const QByteArray &salt)
{
    unsigned rolling = 0;
    for (const uchar byte : text)
        rolling = rolling * rollingBase + byte;
    return {text.size(), quint16(rolling >> 16), salt, sha256(salt + text)};
}

std::optional<QByteArray> TextDigest::findIn(const QByteArray &bytes) const
{
    const auto *data = reinterpret_cast<const uchar *>(bytes.constData());
    unsigned rolling = 0;
    unsigned weightOfOldest = 1;
    for (qsizetype end = 1; end <= bytes.size(); ++end) {
        rolling = rolling * rollingBase + data[end - 1];
        if (end <= size)
            weightOfOldest *= rollingBase;
        else
            rolling -= weightOfOldest * data[end - 1 - size];
        if (end >= size && rolling >> 16 == rollingHash && sha256(salt + bytes.sliced(end - size, size)) == hash)
            return bytes.sliced(end - size, size);
    }
    return std::nullopt;
}

bool Secret::isFor(const Endpoint &endpoint) const
{
    return findMatch(hosts, endpoint, BarePorts::Web) != nullptr;
}

bool Secret::hasExpired() const
{
    return expires.isValid() && (expires <= QDateTime::currentDateTimeUtc() || deadline <= uptime());
}

bool Secret::isDistinctive() const
{
    return value.size() >= shortestDistinctive;
}

QJsonObject Secret::describe() const
{
    QJsonArray hostTexts;
    for (const HostPattern &host : hosts)
        hostTexts += host.toString();
    return {{"name", name},
            {"placeholder", QString::fromLatin1(placeholder)},
            {"hosts", hostTexts},
            {"canary", hosts.isEmpty()},
            {"expires", expires.isValid() ? expires.toUTC().toString(Qt::ISODate) : QJsonValue()},
            {"expired", hasExpired()}};
}

QByteArray Secret::valueInJson() const
{
    return toJson(QJsonArray{QString::fromUtf8(value)}).sliced(2).chopped(2);
}

QByteArrayList Secret::spellings() const
{
    const QByteArray html = QString::fromUtf8(value).toHtmlEscaped().toUtf8();
    QByteArray asciiJson;
    for (const QChar c : QString::fromUtf8(valueInJson()))
        asciiJson += c.unicode() < 0x80 ? QByteArray(1, c.toLatin1())
                                        : "\\u" + QByteArray::number(c.unicode(), 16).rightJustified(4, '0');
    return {value,
            value.toPercentEncoding(),
            value.toPercentEncoding().replace("%20", "+"),
            valueInJson(),
            valueInJson().replace('/', "\\/"),
            asciiJson,
            valueInJson().replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e"),
            value.toPercentEncoding("!'()*"),
            QByteArray(html).replace('\'', "&#039;"),
            html,
            QByteArray(html).replace('\'', "&#39;"),
            QByteArray(html).replace('\'', "&#x27;"),
            QByteArray(html).replace('\'', "&apos;"),
            value.toBase64(QByteArray::OmitTrailingEquals)};
}

bool Secret::isIn(const QByteArray &bytes) const
{
    return isDistinctive() ? bytes.contains(value) : !digests.isEmpty() && digests.first().findIn(bytes);
}

QJsonObject Secret::pack() const
{
    QJsonObject json = describe();
    json["deadline"] = qint64(deadline.count());
    json["given"] = isGiven;
    if (isGiven)
        json["value"] = QString::fromUtf8(value);
    QJsonArray list;
    for (const QByteArray &spelling : !isGiven && isDistinctive() ? spellings() : QByteArrayList()) {
        const TextDigest digest = TextDigest::of(spelling, placeholder);
        if (const QJsonValue packed = QJsonArray{digest.size, digest.rollingHash, QString(digest.hash.toHex())};
            !list.contains(packed))
            list.append(packed);
    }
    json["digests"] = list;
    return json;
}

Secret Secret::unpack(const QJsonObject &json)
{
    Secret secret{.name = json["name"].toString(),
                  .placeholder = json["placeholder"].toString().toLatin1(),
                  .value = json["value"].toString().toUtf8(),
                  .expires = QDateTime::fromString(json["expires"].toString(), Qt::ISODate),
                  .deadline = Milliseconds(json["deadline"].toInteger()),
                  .isGiven = json["given"].toBool()};
    for (const QString &host : toStringList(json["hosts"]))
        secret.hosts += HostPattern::parse(host).value();
    for (const QJsonValue digest : json["digests"].toArray())
        secret.digests += {digest[0].toInteger(), quint16(digest[1].toInt()), secret.placeholder,
                           QByteArray::fromHex(digest[2].toString().toLatin1())};
    return secret;
}

} // namespace glovebox
