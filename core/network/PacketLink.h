#pragma once

#include "base/Result.h"

#include <QObject>

#include <memory>

class QLocalServer;
class QProcess;
class QSocketNotifier;

namespace glovebox {

class Gateway;

/// The far end of a VM's network card: a socket for QEMU, and a packet stack in a child process, whose connections go
/// to a gateway.
class PacketLink : public QObject {
public:
    /// QEMU connects to `socketPath`.
    static Result<std::unique_ptr<PacketLink>> listen(const QString &socketPath, std::shared_ptr<Gateway> gateway);
    ~PacketLink() override;

private:
    PacketLink(std::unique_ptr<QLocalServer> server, std::shared_ptr<Gateway> gateway);
    void startStack();
    void stopStack();
    void readReport();

    std::unique_ptr<QLocalServer> m_server;
    std::shared_ptr<Gateway> m_gateway;
    QProcess *m_stack = nullptr;
    std::unique_ptr<QSocketNotifier> m_reports;
};

} // namespace glovebox
