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
    /// QEMU connects to `socketPath`. For a guest that was saved, `knownNames` is what names() was then.
    static Result<std::unique_ptr<PacketLink>> listen(const QString &socketPath, QByteArrayList knownNames = {});
    ~PacketLink() override;

    /// Until this is called, the guest's connections wait and lead nowhere.
    void attach(std::shared_ptr<Gateway> gateway);

    /// The names that the guest has looked up, in order.
    const QByteArrayList &names() const { return m_names; }

private:
    PacketLink(std::unique_ptr<QLocalServer> server, QByteArrayList knownNames);
    void startStack();
    void stopStack();
    void readReport();
    void fail(const QString &message);

    std::unique_ptr<QLocalServer> m_server;
    std::shared_ptr<Gateway> m_gateway;
    QByteArrayList m_names;
    QString m_failure;
    QProcess *m_stack = nullptr;
    std::unique_ptr<QSocketNotifier> m_reports;
};

} // namespace glovebox
