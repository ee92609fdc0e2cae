#pragma once

#include "http/OpenSsl.h"
#include "http/Stream.h"

namespace glovebox {

class TlsStream : public Stream {
public:
    TlsStream(std::shared_ptr<Stream> transport, OpenSslPointer<SSL> session);

    static Task<Result<std::shared_ptr<Stream>>> handshake(std::shared_ptr<Stream> transport,
                                                           OpenSslPointer<SSL> session);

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
