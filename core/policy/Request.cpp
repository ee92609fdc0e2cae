#include "policy/Request.h"

#include "base/Decoding.h"
#include "base/Json.h"
#include "base/Units.h"
#include "base/Url.h"
#include "policy/RequestFields.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

constexpr qint64 largestOrdinaryBody = 64 * KiB;
constexpr qint64 largestOrdinaryBlob = 4 * KiB;

void addFields(Request &request, const Result<QList<Field>> &fields)
{
    if (fields)
        request.fields += *fields;
    else
        request.unreadable = fields.error().message;
}

/// `start` is empty if nothing of the body can be read.
bool looksLikeFields(const QByteArray &contentType, const QByteArray &start)
{
    static const QRegularExpression structured(R"(\A\s*(application/(\S*\+)?json|application/x-www-form|multipart/))",
                                               QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression vague(R"(\A\s*(text/plain\s*)?(;|\z))", QRegularExpression::CaseInsensitiveOption);
    const QString type = QString::fromLatin1(contentType);
    const QByteArray first = start.trimmed().left(1);
    return type.contains(structured) || first == "{" || (type.contains(vague) && (first == "[" || first.isEmpty()));
}

/// Every packet line is one of the protocol's own for asking what to send.
bool onlyNegotiatesFetch(const QByteArray &body)
{
    constexpr int lengthDigits = 4;
    constexpr int maxLineLength = 1000;
    static const QRegularExpression line(
        R"(\A(command=(ls-refs|fetch)|(agent|object-format|session-id)=\S+|[a-z-]+|)"
        R"((want|have|shallow) [0-9a-f]{40,64}( [!-~]+)* ?|(deepen(-since|-not)?|filter|ref-prefix|want-ref|packfile-uris) \S*)\n?\z)");
    for (qsizetype at = 0; at < body.size();) {
        bool isNumber = false;
        const int length = body.mid(at, lengthDigits).toInt(&isNumber, 16);
        if (!isNumber || length < 0 || length > maxLineLength || at + length > body.size() ||
            (length > lengthDigits && !QString(body.sliced(at + lengthDigits, length - lengthDigits)).contains(line)))
            return false;
        at += std::max(length, lengthDigits);
    }
    return true;
}

/// What `npm install` sends to learn of advisories: each package's name, with its versions.
bool onlyListsVersions(const QByteArray &body)
{
    static const QRegularExpression version(R"(\A\d+\.\d+\.\d+([-+][\w.+-]{1,64})?\z)");
    const auto packages = parseJsonObject(body);
    const auto areVersions = [](const QJsonValue &list) {
        return list.isArray() && toStringList(list).filter(version).size() == list.toArray().size();
    };
    return packages && std::all_of(packages->begin(), packages->end(), areVersions);
}

} // namespace

QString normalisedPath(const QByteArray &rawPath, bool &ambiguous)
{
    static const QRegularExpression badEscape("%(?![0-9a-f]{2})|%2f", QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression badContent(R"([\x00-\x1f\x7f\\\x{fffd}]|%[0-9a-fA-F]{2}|/\.*;)");
    const QString decoded = textOfUtf8(percentDecoded(rawPath));
    ambiguous = rawPath.contains('#') || badEscape.match(QString::fromLatin1(rawPath)).hasMatch() ||
                badContent.match(decoded).hasMatch() || (decoded.contains("//") && (decoded + '/').contains("/../"));
    const QString resolved = textOfUtf8(percentDecoded(Url{.path = rawPath}.withoutDotSegments().path));
    return '/' + resolved.split('/', Qt::SkipEmptyParts).join('/');
}

Request Request::fromTarget(const QString &method, const Endpoint &endpoint, bool isSecure, const QByteArray &target)
{
    Request request{method.toUpper(), endpoint, isSecure};
    const Url url = Url::ofTarget(target);
    request.path = normalisedPath(url.path, request.hasAmbiguousPath);
    request.literalPath = percentDecoded(url.path);
    if (!url.query.isEmpty())
        addFields(request, formFields(url.query.mid(1)));
    request.queryFieldCount = request.fields.size();
    request.hasUnreadableQuery = !request.unreadable.isEmpty();
    return request;
}

Result<Request> Request::fromProbe(const QJsonObject &probe)
{
    const auto url = Url::parse(probe["url"].toString().section('#', 0, 0).toUtf8());
    if (!url || !QByteArrayList{"http", "https", "ws", "wss"}.contains(url->scheme))
        return badInput("%1 is not an HTTP or WebSocket URL.", inQuotes(probe["url"].toString()));
    const bool secure = url->scheme == "https" || url->scheme == "wss";
    // A browser ends the host at a backslash, so what comes before one is no user's name.
    const QString authority = QString(url->authority).section('@', url->authority.contains('\\') ? 0 : -1);
    GB_LET(const Endpoint endpoint, Endpoint::parse(authority, secure ? httpsPort : httpPort));
    Request request = fromTarget(probe["method"].toString("GET").trimmed(), endpoint, secure, url->target());
    request.opensWebSocket = url->scheme.startsWith("ws");
    QByteArray contentType = "application/x-www-form-urlencoded";
    const QJsonObject headers = probe["headers"].toObject();
    for (const QString &name : headers.keys()) {
        request.readHeader(name.toUtf8(), headers[name].toString().toUtf8());
        if (name.toLower() == "content-type")
            contentType = headers[name].toString().toUtf8();
    }
    request.readBody(contentType, probe["body"].toString().toUtf8());
    if (probe["fields"].isObject())
        request.readBody("application/json", toJson(probe["fields"]));
    else if (!probe["fields"].isUndefined() && !probe["fields"].isNull())
        request.unreadable = "The fields are not an object.";
    return request;
}

void Request::readHeader(const QByteArray &name, const QByteArray &value)
{
    // CGI makes one variable of "X-A" and "X_A".
    const QByteArray key = name.toLower().replace('_', '-');
    if (key == "x-http-method-override" || key == "x-http-method" || key == "x-method-override")
        methodOverrides += QString::fromLatin1(value);
    else if (key.endsWith("-action") || key.endsWith("-operation") || key == "soapaction" || key == "x-amz-target")
        headerActions += QString::fromLatin1(value);
    else if (key == "x-original-url" || key == "x-rewrite-url")
        hasAmbiguousPath = true;
}

void Request::readBody(const QByteArray &contentType, const QByteArray &body)
{
    if (body.isEmpty() || (isSentAsGitFetch(contentType) && onlyNegotiatesFetch(body)) ||
        (isSentAsNpmAudit(*this, contentType) && onlyListsVersions(body)))
        return;
    const auto found = bodyFields(contentType, body);
    addFields(*this, found);
    if (!found && looksLikeFields(contentType, body))
        mayHideFields = true;
    const bool sendsData = !found && (method == "PUT" || body.size() > largestOrdinaryBlob);
    isUpload = body.size() > largestOrdinaryBody || sendsData || std::ranges::any_of(fields, &Field::isFile);
}

void Request::leaveBodyUnopened(const QByteArray &contentType, const QByteArray &start, Unopened why)
{
    unreadable = why == Unopened::Compressed ? "The body is compressed." : "The body is too large to read.";
    isUpload = true;
    // A server may undo the compression, or ignore the claim of it.
    mayHideFields =
        looksLikeFields(contentType, start) || (why == Unopened::Compressed && looksLikeFields(contentType, {}));
}

bool Request::isSentAsGitFetch(const QByteArray &contentType) const
{
    return contentType == "application/x-git-upload-pack-request" && path.endsWith("/git-upload-pack");
}

bool isSentAsNpmAudit(const Request &request, const QByteArray &contentType)
{
    return contentType == "application/json" && request.path.endsWith("/-/npm/v1/security/advisories/bulk");
}

QStringList Request::possibleMethods() const
{
    QStringList methods{method};
    for (const QString &other : methodOverrides)
        methods += other.trimmed().toUpper();
    for (const Field &field : fields) {
        if (field.name == "_method")
            methods += field.value.trimmed().toUpper();
    }
    methods.removeDuplicates();
    return methods;
}

bool Request::changesState() const
{
    const auto onlyReads = [](const QString &one) { return one == "GET" || one == "HEAD" || one == "OPTIONS"; };
    return opensWebSocket || !std::ranges::all_of(possibleMethods(), onlyReads);
}

QString Request::url() const
{
    const bool usualPort = endpoint.port == (isSecure ? httpsPort : httpPort);
    return (isSecure ? "https://" : "http://") + (usualPort ? endpoint.urlHost() : endpoint.toString()) + path;
}

} // namespace glovebox
