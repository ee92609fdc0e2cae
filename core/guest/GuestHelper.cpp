#include "guest/GuestHelper.h"

#include "base/Units.h"

#include <QLocalSocket>

namespace glovebox {

GuestHelper::GuestHelper(std::unique_ptr<QLocalSocket> socket) : m_client(std::move(socket), MiB) {}

Task<Result<>> GuestHelper::waitUntilReady(Milliseconds timeout, CancelToken cancel)
{
    constexpr int helperProtocol = 1;
    GB_CO_LET(const Message answer, co_await call("ready", {}, {.timeout = timeout, .cancel = cancel}));
    if (answer.json["protocol"] != helperProtocol)
        co_return failure("The image's helper does not fit this engine. Build the template again.");
    co_return {};
}

Task<Result<Message>> GuestHelper::call(QString method, QJsonObject params, RpcOptions options)
{
    const auto silent = m_silent;
    const QPointer client(&m_client);
    auto answer = co_await m_client.call(method, params, options);
    if (options.cancel.isCancelled() && !answer)
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    const bool isGone = !client || !client->isOpen();
    *silent = !answer && (isGone || answer.error().kind == ErrorKind::TimedOut);
    if (answer)
        co_return answer;
    if (*silent)
        co_return within("The guest's helper does not answer", Error{ErrorKind::Failed, answer.error().message});
    const bool isBadInput = answer.error().kind == ErrorKind::BadInput || answer.error().kind == ErrorKind::NotFound;
    co_return failure(isBadInput ? ErrorKind::BadInput : ErrorKind::Failed, answer.error().message);
}

} // namespace glovebox
