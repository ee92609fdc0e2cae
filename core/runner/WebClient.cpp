#include "runner/WebClient.h"

#include "base/Json.h"
#include "base/Units.h"
#include "base/Version.h"

#include <QNetworkProxy>
#include <QNetworkReply>

namespace glovebox {

namespace {

ErrorKind kindOf(QNetworkReply::NetworkError error)
{
    if (error == QNetworkReply::ConnectionRefusedError || error == QNetworkReply::HostNotFoundError)
        return ErrorKind::NotFound;
    return error == QNetworkReply::SslHandshakeFailedError ? ErrorKind::Refused : ErrorKind::Failed;
}

} // namespace

WebClient::WebClient(Proxy proxy)
{
    m_manager.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    if (proxy == Proxy::None)
        m_manager.setProxy(QNetworkProxy::NoProxy);
}

Task<Result<WebResponse>> WebClient::send(WebRequest request, Milliseconds timeout, CancelToken cancel)
{
    constexpr qint64 largestResponse = 64 * MiB;
    QNetworkRequest head(request.url);
    head.setRawHeader("User-Agent", "glovebox/" + productVersion().toUtf8());
    head.setRawHeader("Content-Type", "application/json");
    head.setAttribute(QNetworkRequest::CookieSaveControlAttribute, QNetworkRequest::Manual);
    for (const auto &[name, value] : request.headers.asKeyValueRange())
        head.setRawHeader(name, value);
    const std::unique_ptr<QNetworkReply, QScopedPointerDeleteLater> reply(
        request.body.isNull() ? m_manager.get(head) : m_manager.post(head, toJson(request.body)));

    WebResponse response;
    const Notifier changed;
    const QObject subscription;
    const auto notify = [changed] { changed.notify(); };
    QObject::connect(reply.get(), &QNetworkReply::readyRead, &subscription, notify);
    QObject::connect(reply.get(), &QNetworkReply::finished, &subscription, notify);
    const auto isOver = [&] {
        response.body += reply->read(largestResponse + 1 - response.body.size());
        return reply->isFinished() || response.body.size() > largestResponse;
    };
    const bool isInTime = co_await changed.waitUntil(isOver, timeout, cancel);
    const QNetworkReply::NetworkError error = reply->error();
    if (!reply->isFinished())
        reply->abort();
    if (cancel.isCancelled())
        co_return failure(ErrorKind::Cancelled, "It was stopped.");
    if (!isInTime)
        co_return failure(ErrorKind::TimedOut, "No answer came in %1.", describeDuration(timeout));
    if (response.body.size() > largestResponse)
        co_return failure(ErrorKind::Refused, "The answer is larger than %1.", describeSize(largestResponse));
    response.status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    if (response.status == 0 || (error != QNetworkReply::NoError && response.status < 300))
        co_return failure(kindOf(error), "%1.", visibleText(elided(reply->errorString(), 200)));
    for (const auto &[name, value] : reply->rawHeaderPairs())
        response.headers[name.toLower()] = value;
    co_return response;
}

} // namespace glovebox
