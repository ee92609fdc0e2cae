#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QJsonValue>
#include <QMap>
#include <QNetworkAccessManager>
#include <QUrl>

namespace glovebox {

struct WebRequest {
    QUrl url;
    QMap<QByteArray, QByteArray> headers;
    /// Without one, it is a GET.
    QJsonValue body;
};

struct WebResponse {
    int status = 0;
    /// By their names in lower case.
    QMap<QByteArray, QByteArray> headers;
    QByteArray body;
};

/// JSON over HTTP. It follows no redirect, which would take a key along.
class WebClient {
public:
    enum class Proxy { OfSystem, None };

    explicit WebClient(Proxy proxy);

    /// A response of any status is a success. NotFound means that there is no such server, and Refused that its
    /// certificate or the size of its answer is unacceptable.
    Task<Result<WebResponse>> send(WebRequest request, Milliseconds timeout, CancelToken cancel);

private:
    QNetworkAccessManager m_manager;
};

} // namespace glovebox
