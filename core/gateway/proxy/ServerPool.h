#pragma once

#include "http/Dialer.h"
#include "http/Http1Exchange.h"

namespace glovebox {

class Http2Session;

/// The connections to the server behind one connection of the guest's. A guest's HTTP/2 goes on as HTTP/2 where the
/// server speaks it, and otherwise over several connections of HTTP/1.
class ServerPool {
public:
    /// An exchange with the server, to be given back.
    struct Loan {
        std::shared_ptr<HttpExchange> exchange;
        Upstream upstream;
        /// An earlier request has used its connection.
        bool isReused = false;
        /// Its head needs a proxy's form.
        bool goesToProxy = false;
    };

    /// `cancel` is the guest's connection's.
    ServerPool(std::shared_ptr<const Dialer> dialer, CancelToken cancel)
        : m_dialer(std::move(dialer)), m_cancel(std::move(cancel))
    {
    }

    struct Wish {
        bool isSecure = false;
        bool isHttp2 = false;
        /// gRPC has no form in HTTP/1.
        bool needsHttp2 = false;
    };
    Task<Result<Loan>> borrow(Destination destination, Wish wish);
    void giveBack(const Loan &loan);

private:
    Task<std::optional<Upstream>> takeIdle();
    Task<Result<Upstream>> dial(Destination destination, Dialer::Protocol protocol);

    std::shared_ptr<const Dialer> m_dialer;
    CancelToken m_cancel;
    Notifier m_changed;
    std::shared_ptr<Http2Session> m_session;
    QList<Upstream> m_idle;
    /// Connections of HTTP/1 that are lent, and any that are being made.
    int m_busy = 0;
    int m_dialling = 0;
    bool m_knowsOnlyHttp1 = false;
};

} // namespace glovebox
