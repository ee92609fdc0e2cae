#pragma once

#include "http/OpenSsl.h"
#include "http/Stream.h"

namespace glovebox {

// The lists of protocols that a handshake can offer, as TLS spells them.
inline constexpr QByteArrayView onlyHttp1{"\x08http/1.1"};
inline constexpr QByteArrayView http2OrHttp1{"\x02h2\x08http/1.1"};

class TlsStream : public Stream {
public:
    TlsStream(std::shared_ptr<Stream> transport, OpenSslPointer<SSL> session);

    static Task<Result<std::shared_ptr<TlsStream>>> handshake(std::shared_ptr<Stream> transport,
                                                              OpenSslPointer<SSL> session);

    /// Whether the handshake agreed on HTTP/2.
    bool carriesHttp2() const;

    Task<Result<>> write(QByteArray bytes) override;
    Task<> finishWriting() override;

protected:
    Task<Result<QByteArray>> receive(Milliseconds timeout) override;

private:
    Task<Result<>> sendRecords();
    /// False at the end.
    Task<Result<bool>> receiveRecords(Milliseconds timeout);

    std::shared_ptr<Stream> m_transport;
    OpenSslPointer<SSL> m_session;
};

/// The server name in the ClientHello that `stream` starts with, or nothing if it names none. All stays unread.
Task<Result<QString>> peekServerName(std::shared_ptr<Stream> stream);

} // namespace glovebox
