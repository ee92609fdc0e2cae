#pragma once

#include "base/Units.h"
#include "cdp/CdpMessage.h"
#include "http/WebSocket.h"
#include "service/cdp/GuestProgram.h"

#include <map>

namespace glovebox {

inline constexpr qint64 largestCdpMessage = 72 * MiB;

/// Reads a message, off the event loop if it is large.
Task<Result<CdpMessage>> receiveCdpMessage(WebSocket *socket);

/// One DevTools connection to the guest's Chromium. It outlives its tasks.
class GuestBrowser {
public:
    GuestBrowser(GuestHelper *helper, CancelToken vmGone);

    /// Starts Chromium if it is not running.
    Task<Result<>> open();
    /// Chromium then drops all that this connection set up. Commands that wait get no reply.
    Task<> close();

    /// The next message for the client. Unless this is being awaited, no reply arrives.
    Task<Result<CdpMessage>> receive();
    Task<Result<>> send(const CdpMessage &command) { return m_socket.send(command.bytes); }
    /// The same, with the reply, which receive() gives too. Empty if none can come any more.
    Task<std::optional<CdpMessage>> call(CdpMessage command, Milliseconds timeout = noTimeout);
    /// A command of Glovebox's own, whose reply receive() leaves out.
    Task<std::optional<CdpMessage>> ask(const QString &session, const QString &method, const QJsonObject &params);

    /// Waits while much has yet to reach the guest.
    Task<Result<>> drain() { return m_program->write({}); }
    /// Fails if call() could not take this command.
    Result<> checkRoomFor(const CdpMessage &command) const;

private:
    std::shared_ptr<GuestProgram> m_program;
    WebSocket m_socket;
    std::map<CdpMessage::Key, Completion<std::optional<CdpMessage>>> m_waiting;
    CancelToken m_closed;
    int m_lastOwnId = CdpMessage::lowestClientId;
};

} // namespace glovebox
