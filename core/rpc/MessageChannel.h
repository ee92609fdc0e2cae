#pragma once

#include "base/Async.h"
#include "rpc/Message.h"

#include <QObject>

#include <memory>

class QLocalSocket;

namespace glovebox {

/// Messages in both directions over a connected socket.
class MessageChannel : public QObject {
    Q_OBJECT

public:
    MessageChannel(std::unique_ptr<QLocalSocket> socket, qint64 largestMessage);
    ~MessageChannel() override;

    void send(const Message &message);
    void close(const QString &reason);
    bool isOpen() const { return m_open; }

    /// Takes in what has arrived, without waiting for the event loop.
    void catchUp();
    /// While it is paused, nothing is received, and the peer's backlog grows.
    void setPaused(bool paused);

    /// Bytes that the peer has yet to take.
    qint64 backlog() const;

    /// Waits until the peer has taken everything. False if the channel closed or the token was cancelled.
    Task<bool> drained(CancelToken cancel = {});

Q_SIGNALS:
    void received(const glovebox::Message &message);
    void closed(const QString &reason);

private:
    void readMessages();

    QLocalSocket *m_socket;
    MessageDecoder m_decoder;
    Notifier m_progress;
    bool m_open = true;
    bool m_paused = false;
};

} // namespace glovebox
