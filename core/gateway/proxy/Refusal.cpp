#include "gateway/proxy/Refusal.h"

namespace glovebox {

Refusal Refusal::of(int status, const QString &text, const QString &rule, bool asPage)
{
    constexpr auto page = "<!DOCTYPE html><title>Not sent</title>"
                          "<body style='font: 18px/1.5 sans-serif; max-width: 40em; margin: 4em auto'><p>%1</p>"
                          "<button style='font: inherit' onclick='history.back()' autofocus>Go back</button>";
    const QByteArray body = (asPage ? QString(page).arg(text.toHtmlEscaped()) : text).toUtf8() + '\n';
    HttpHead reply{.status = status,
                   .reason = status == 403 ? "Forbidden" : "Bad Gateway",
                   .headers = {{"Content-Type", asPage ? "text/html; charset=utf-8" : "text/plain; charset=utf-8"},
                               {"X-Content-Type-Options", "nosniff"},
                               {"Cache-Control", "no-store"},
                               {"Connection", "close"}}};
    if (!rule.isEmpty())
        reply.set("X-Glovebox-Rule", rule.toUtf8().toPercentEncoding(":"));
    reply.setFraming(body.size());
    return {reply, body};
}

} // namespace glovebox
