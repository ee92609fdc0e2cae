#include "gateway/pipeline/GuestRequest.h"

#include "base/Ids.h"
#include "base/Url.h"
#include "http/Inflater.h"
#include "policy/RequestFields.h"

#include <QUrl>

namespace glovebox {

namespace {

Result<> checkAuthority(const QByteArray &untrusted, const Endpoint &endpoint, bool isSecure)
{
    // Many clients leave the port out even where it is not the usual one.
    const auto named = Endpoint::parse(QString::fromLatin1(untrusted), endpoint.port);
    if (named && *named == endpoint)
        return {};
    return failure(ErrorKind::Refused, "The %1 request names %2, on a connection to %3.", isSecure ? "HTTPS" : "HTTP",
                   inQuotes(QString::fromLatin1(untrusted)), endpoint.toString());
}

FetchContext fetchContextOf(const HttpHead &head, const Request &request)
{
    const QByteArray mode = head.value("Sec-Fetch-Mode");
    // Browsers send Sec-Fetch headers only over HTTPS.
    const bool navigates = head.has("Sec-Fetch-Dest") ? head.value("Sec-Fetch-Dest") == "document"
                                                      : head.value("Accept").startsWith("text/html");
    const QUrl page(QString::fromLatin1(head.value(head.has("Referer") ? "Referer" : "Origin")));
    const auto pageHost = canonicalHost(page.host());
    const bool crossesSites = head.value("Sec-Fetch-Site") == "cross-site" ||
                              (pageHost && siteOf(*pageHost) != siteOf(request.endpoint.host));
    static const QByteArrayList pageParts{"audio", "font",  "image", "manifest", "script",
                                          "style", "track", "video", "worker"};
    const QByteArray accepted = head.value("Accept");
    const bool isPagePart = pageParts.contains(head.value("Sec-Fetch-Dest")) || accepted.startsWith("image/") ||
                            accepted.startsWith("text/css");
    const QByteArray intended = head.value("Access-Control-Request-Method");
    return {crossesSites && !navigates,
            request.changesState() && (mode == "no-cors" || head.has("Ping-To")),
            request.changesState() || (!intended.isEmpty() && intended != "GET"),
            isPagePart,
            navigates,
            pageHost.value_or(QString()),
            !navigates && (pageHost || head.has("Sec-Fetch-Dest"))};
}

/// git and npm compress what they ask.
std::optional<QByteArray> unpackedQuery(const GuestRequest &request)
{
    const QByteArray type = request.head.value("Content-Type");
    if (!request.facts.isSentAsGitFetch(type) && !isSentAsNpmAudit(request.facts, type))
        return std::nullopt;
    const auto plain = Inflater().unpack(request.body);
    return plain && !plain->isEmpty() ? std::optional(*plain) : std::nullopt;
}

} // namespace

Result<GuestRequest> GuestRequest::fromHead(HttpHead untrusted, const Endpoint &endpoint, bool isSecure)
{
    GuestRequest request{std::move(untrusted)};
    HttpHead &head = request.head;
    if (const auto url = Url::parse(head.target); url && (url->scheme == "http" || url->scheme == "https")) {
        GB_TRY(checkAuthority(url->authority, endpoint, isSecure));
        head.target = url->target();
    }
    if (head.isHttp10 && !head.has("Host"))
        head.set("Host", endpoint.toString().toLatin1());
    GB_TRY(checkAuthority(head.value("Host"), endpoint, isSecure));
    if (!head.target.startsWith('/') || head.method.toUpper() == "CONNECT")
        return badInput("The request asks the server to be a proxy.");
    if (head.values("Content-Type").size() > 1)
        return badInput("The request has more than one Content-Type.");

    Request &facts = request.facts;
    facts = Request::fromTarget(QString::fromLatin1(head.method), endpoint, isSecure, head.target);
    // Some servers do not resolve "." and "..", so they get the path that was judged.
    head.target = Url::ofTarget(head.target).withoutDotSegments().target();
    facts.opensWebSocket = head.hasToken("Upgrade", "websocket");
    for (const auto &[name, value] : std::as_const(head.headers))
        facts.readHeader(name, value);

    request.keepsAlive = head.keepsAlive();
    request.acceptsChunks = !head.isHttp10;
    head.removeConnectionHeaders();
    if (facts.opensWebSocket) {
        head.set("Connection", "Upgrade");
        head.set("Upgrade", "websocket");
    }
    return request;
}

void GuestRequest::readBody()
{
    const bool isEncoded = head.has("Content-Encoding") && head.value("Content-Encoding").toLower() != "identity";
    if (isWhole && (!isEncoded || body.isEmpty())) {
        facts.readBody(head.value("Content-Type"), body);
    } else if (const auto plain = isWhole ? unpackedQuery(*this) : std::nullopt) {
        facts.readBody(head.value("Content-Type"), *plain);
    } else {
        facts.leaveBodyUnopened(head.value("Content-Type"), body,
                                isEncoded ? Request::Unopened::Compressed : Request::Unopened::TooLarge);
        if (isStream) {
            facts.unreadable = "The body is a stream, whose later messages cannot be seen in advance.";
            // Only a start in gRPC's own framing shows that no server will read it as a form.
            facts.mayHideFields = facts.mayHideFields || !(body.startsWith('\0') || body.startsWith('\1'));
        }
    }
    context = fetchContextOf(head, facts);
}

QByteArray GuestRequest::fingerprint(const QByteArray &salt) const
{
    // Browsers pick a new boundary each time that they send a multipart form.
    const QByteArray type = head.value("Content-Type");
    // In a form that could be read, the first line is the delimiter, and it occurs nowhere but between the parts.
    const bool isMultipart =
        facts.unreadable.isEmpty() && type.toLower().startsWith("multipart/") && body.contains("\r\n");
    const QByteArray content =
        isMultipart ? QByteArray(body).replace(body.left(body.indexOf("\r\n")), salt) : type + '\n' + body;
    const QByteArrayList parts{salt,
                               facts.possibleMethods().join(',').toUtf8(),
                               facts.url().toUtf8(),
                               head.target,
                               facts.headerActions.join(',').toUtf8(),
                               head.value("Upgrade"),
                               head.value("Content-Encoding"),
                               isWhole ? sha256(content) : randomBytes(16)};
    return sha256(parts.join('\n')).toHex();
}

} // namespace glovebox
