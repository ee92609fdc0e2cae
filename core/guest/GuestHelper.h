#pragma once

#include "rpc/RpcClient.h"

namespace glovebox {

/// The channel to the helper in a guest (docs/guest-helper.md). Whatever it answers is the guest's word.
class GuestHelper {
public:
    explicit GuestHelper(std::unique_ptr<QLocalSocket> socket);

    Task<Result<>> waitUntilReady(Milliseconds timeout, CancelToken cancel);

    /// An error never has the kind Refused, nor Cancelled unless `options.cancel` was: a guest cannot speak for
    /// the policy.
    Task<Result<Message>> call(QString method, QJsonObject params, RpcOptions options);

    /// Whether the last call went unanswered. Work that can do without the helper then does not wait for it.
    bool isSilent() const { return *m_silent; }

private:
    RpcClient m_client;
    std::shared_ptr<bool> m_silent = std::make_shared<bool>(false);
};

} // namespace glovebox
