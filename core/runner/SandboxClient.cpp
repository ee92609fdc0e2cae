#include "runner/SandboxClient.h"

#include "base/Ids.h"
#include "base/Json.h"

namespace glovebox {

Task<Result<SandboxOffer>> SandboxClient::describe(CancelToken cancel)
{
    GB_CO_LET(const WebResponse response, co_await send({}, {}, cancel));
    GB_CO_LET(const QJsonObject offer, parseJsonObject(response.body));
    co_return SandboxOffer{{offer["width"].toInt(), offer["height"].toInt()}, offer["tools"].toArray()};
}

Task<Result<SandboxClient::Acted>> SandboxClient::act(QString dialect, QJsonArray calls, CancelToken cancel)
{
    GB_CO_LET(const WebResponse response, co_await send("/act/" + dialect, calls, cancel));
    GB_CO_LET(const QJsonValue replies, parseJson(response.body));
    co_return Acted{replies.toArray(), QUrl::fromPercentEncoding(response.headers["glovebox-message"]),
                    response.headers.contains("glovebox-stop")};
}

Task<Result<QJsonObject>> SandboxClient::useTool(QString name, QJsonObject input, CancelToken cancel)
{
    GB_CO_LET(const WebResponse response, co_await send("/tools/" + name, input, cancel));
    co_return parseJsonObject(response.body);
}

Task<Result<QString>> SandboxClient::screenshot(CancelToken cancel)
{
    GB_CO_LET(const QJsonObject outcome, co_await useTool("computer", {{"action", "screenshot"}}, cancel));
    co_return outcome["image"].toString();
}

Task<> SandboxClient::conclude(QJsonObject claim)
{
    constexpr Milliseconds patience = 10s;
    std::ignore = co_await send("/release", QJsonObject(), {}, patience);
    std::ignore = co_await send("/tools/record_context", claim, {}, patience);
}

Task<Result<WebResponse>> SandboxClient::send(QString route, QJsonValue body, CancelToken cancel, Milliseconds timeout)
{
    // Qt sends a request again if its connection breaks, and under one key that repeats no action.
    const WebRequest request{QUrl(m_url + route),
                             {{"Authorization", "Bearer " + m_token}, {"Idempotency-Key", randomId(16).toUtf8()}},
                             body};
    const auto response = co_await m_web.send(request, timeout, cancel);
    if (!response && response.error().kind != ErrorKind::Cancelled)
        co_return failure("The sandbox no longer answers: %1", response.error().message);
    if (!response || response->status < 300)
        co_return response;
    if (response->status == 401)
        co_return failure("The sandbox has ended.");
    const QJsonValue error = parseJsonObject(response->body).value_or(QJsonObject()).value("error");
    const bool isAboutCall = response->status == 400 || response->status == 413;
    co_return failure(isAboutCall ? ErrorKind::BadInput : ErrorKind::Failed, "%1",
                      error[u"message"].toString(error.toString(formatted("Status %1.", response->status))));
}

} // namespace glovebox
