#include "gateway/proxy/ServerPool.h"

#include "http/Http2Stream.h"

namespace glovebox {

namespace {

/// As many as a browser opens to a server of HTTP/1.
constexpr int usualConnections = 6;
/// Then another is opened after all, since the busy ones may be event streams that never end.
constexpr Milliseconds maxWaitForConnection = 1s;

} // namespace

Task<Result<ServerPool::Loan>> ServerPool::borrow(Destination destination, Wish wish)
{
    // Without a handshake to agree in, HTTP/2 is spoken only where the guest knows the server to.
    const bool isPlainHttp2 = wish.isHttp2 && (!wish.isSecure || (destination.isPlain && wish.needsHttp2));
    const bool maySpeakHttp2 = isPlainHttp2 || (wish.isHttp2 && !destination.isPlain && !m_knowsOnlyHttp1);
    const QByteArray scheme = wish.isSecure && !destination.isPlain ? "https" : "http";
    const auto hasSession = [&] { return maySpeakHttp2 && m_session && m_session->takesRequests(); };
    if (maySpeakHttp2)
        co_await m_changed.waitUntil([&] { return m_dialling == 0 || m_knowsOnlyHttp1; }, maxWaitForConnection,
                                     m_cancel);
    if (!hasSession())
        co_await m_changed.waitUntil([&] { return m_busy < usualConnections; }, maxWaitForConnection, m_cancel);
    if (hasSession())
        co_return Loan{.exchange = std::make_shared<Http2Stream>(m_session, scheme), .isReused = true};

    Loan loan{.goesToProxy = destination.viaProxy && !wish.isSecure && !isPlainHttp2};
    if (const auto idle = isPlainHttp2 ? std::nullopt : co_await takeIdle()) {
        loan.upstream = *idle;
        loan.isReused = true;
    } else {
        using enum Dialer::Protocol;
        const auto protocol = isPlainHttp2 ? Raw : !wish.isSecure ? Http : wish.isHttp2 ? HttpsWithHttp2 : Https;
        GB_CO_LET(loan.upstream, co_await dial(destination, protocol));
    }
    if (isPlainHttp2 || loan.upstream.carriesHttp2) {
        // Another request may have got there first. Then this connection is dropped.
        if (!m_session || !m_session->takesRequests()) {
            m_session = std::make_shared<Http2Session>(loan.upstream.stream);
            detach(m_session->run());
        }
        co_return Loan{.exchange = std::make_shared<Http2Stream>(m_session, scheme)};
    }
    m_knowsOnlyHttp1 = true;
    ++m_busy;
    loan.exchange = std::make_shared<Http1Exchange>(loan.upstream.socket, loan.upstream.stream);
    co_return loan;
}

void ServerPool::giveBack(const Loan &loan)
{
    const auto *exchange = dynamic_cast<const Http1Exchange *>(loan.exchange.get());
    if (exchange && exchange->leavesConnectionUsable() && m_idle.size() < usualConnections)
        m_idle += loan.upstream;
    else
        loan.exchange->abort(false);
    m_busy -= exchange ? 1 : 0;
    m_changed.notify();
}

Task<std::optional<Upstream>> ServerPool::takeIdle()
{
    while (!m_idle.isEmpty()) {
        const Upstream upstream = m_idle.takeLast();
        // An idle connection has nothing to say, unless it has been closed.
        if (const auto stray = co_await upstream.stream->read(0ms); !stray && stray.error().kind == ErrorKind::TimedOut)
            co_return upstream;
    }
    co_return std::nullopt;
}

Task<Result<Upstream>> ServerPool::dial(Destination destination, Dialer::Protocol protocol)
{
    ++m_busy;
    ++m_dialling;
    auto upstream = co_await m_dialer->connect(destination, protocol, m_cancel);
    --m_busy;
    --m_dialling;
    m_changed.notify();
    co_return upstream;
}

} // namespace glovebox
