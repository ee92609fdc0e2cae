#pragma once

#include "desktop/Desktop.h"
#include "rpc/RpcServer.h"

#include <QTimer>

namespace glovebox::test {

/// The real Desktop, with the test in place of the VM at the far ends of its sockets.
class FakeDesktop : public QObject {
public:
    explicit FakeDesktop(const QImage &screen);

    /// Of the same size as the first.
    void show(const QImage &screen);

    std::shared_ptr<Desktop> desktop;
    /// The presses and releases of keys and buttons that have reached the VM.
    int transitions = 0;
    /// What its helper says of the guest's work.
    QString restState = "idle";
    /// Its answers to the "tree." methods. It leaves one that is `null` unanswered until the call is cancelled.
    QJsonObject tree;
    int treeCalls = 0;

private:
    void send(const QRect &area);
    Task<Result<QJsonObject>> command(QString name, QJsonObject arguments);
    Task<Result<Message>> answerAsHelper(RpcCall call);

    QImage m_screen;
    QPoint m_pointer;
    std::unique_ptr<QLocalSocket> m_display;
    std::unique_ptr<QLocalSocket> m_console;
    std::unique_ptr<RpcServer> m_helper;
    QTimer m_refresh;
};

} // namespace glovebox::test
