#pragma once

#include "rpc/RpcClient.h"

namespace glovebox {

struct Renewal {
    /// A new machine id.
    bool identity = false;
    /// Resets the connections that the saved VM had open.
    bool connections = false;
};

/// The channel to the helper in a guest (vm-templates/helper/README.md). Whatever it answers is the guest's word.
class GuestHelper {
public:
    explicit GuestHelper(std::unique_ptr<QLocalSocket> socket);

    Task<Result<>> waitUntilReady(Milliseconds timeout, CancelToken cancel);

    /// In place of that, for an imported disk. Its helper is absent until it answers, which may be never, and again
    /// whenever it stops answering. Meanwhile calls fail at once, and there is nothing to freeze.
    void makeOptional();
    /// Whether it is there within that time.
    Task<bool> awaitArrival(Milliseconds timeout, CancelToken cancel);
    bool isOptional() const { return m_channel->optional; }

    /// An error never has the kind Refused, nor Cancelled unless `options.cancel` was: a guest cannot speak for
    /// the policy.
    Task<Result<Message>> call(QString method, QJsonObject params, RpcOptions options);

    /// Silences the channel in both directions, so that the VM can be saved; with `disk`, the guest's disk too. Calls
    /// wait until thaw(), which must follow even if this fails.
    Task<Result<>> freeze(bool disk, Milliseconds timeout);
    Task<Result<>> thaw();
    /// The first call to a VM that starts from a saved state. It gets new randomness and the time.
    Task<Result<>> renew(Renewal renewal, CancelToken cancel);
    Task<Result<>> setClock(Milliseconds timeout);

    /// Talks to the other's guest from now on. Calls that wait for the present one fail.
    void takeOver(GuestHelper &other);

    /// Whether the last call went unanswered. Work that can do without the helper then does not wait for it.
    bool isSilent() const { return m_channel->silent || m_channel->absent; }
    bool isConnected() const { return m_client && m_client->isOpen(); }

private:
    /// Calls share it, so that they can outlive this object.
    struct Channel {
        QPointer<RpcClient> client;
        bool silent = false;
        bool frozen = false;
        bool optional = false;
        bool absent = false;
        Notifier thawed;
        Notifier arrived;
    };

    static Task<> watchForArrival(std::shared_ptr<Channel> channel, bool isNewHost);
    static Task<Result<Message>> send(std::shared_ptr<Channel> channel, QString method, QJsonObject params,
                                      RpcOptions options);

    std::unique_ptr<RpcClient> m_client;
    std::shared_ptr<Channel> m_channel = std::make_shared<Channel>();
};

} // namespace glovebox
