#include "gateway/proxy/Loads.h"

#include "base/Units.h"
#include "base/Url.h"

namespace glovebox {

LoadTracker::Load loadOf(const GuestRequest &request)
{
    using Kind = LoadTracker::Kind;
    const FetchContext &context = request.context;
    const Url target = Url::ofTarget(request.head.target.left(2 * KiB));
    const bool isStream = request.isStream || request.facts.opensWebSocket ||
                          request.head.value("Accept").startsWith("text/event-stream");
    const Kind kind = context.navigates              ? Kind::Page
                      : isStream || context.isBeacon ? Kind::Aside
                      : context.loadsPagePart        ? Kind::PagePart
                                                     : Kind::Script;
    return {kind, request.head.method + ' ' + request.facts.endpoint.host.toUtf8() + target.path,
            target.query + request.body.left(2 * KiB)};
}

bool isOpenEnded(const HttpHead &reply)
{
    constexpr int switchingProtocols = 101;
    static const QByteArrayList types{
        "text/event-stream",    "multipart/x-mixed-replace", "audio/", "video/", "application/grpc",
        "application/x-ndjson", "application/octet-stream"};
    const QByteArray type = reply.value("Content-Type").toLower();
    return reply.status == switchingProtocols ||
           reply.value("Content-Disposition").toLower().startsWith("attachment") ||
           std::ranges::any_of(types, [&type](const QByteArray &start) { return type.startsWith(start); });
}

} // namespace glovebox
