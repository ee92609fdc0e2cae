#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QTcpServer>

namespace glovebox {

/// The demo's shop: one page, and a till. It speaks plain HTTP on loopback, and the gateway adds the TLS.
class DemoShop : private QTcpServer {
public:
    struct State {
        int visits = 0;
        int payments = 0;
        CancelToken closed;
    };

    ~DemoShop() override { m_state->closed.cancel(); }

    /// The port.
    Result<quint16> open();
    const State &state() const { return *m_state; }

private:
    void incomingConnection(qintptr descriptor) override;

    std::shared_ptr<State> m_state = std::make_shared<State>();
};

} // namespace glovebox
