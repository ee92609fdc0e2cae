#pragma once

#include "network/NetworkHome.h"
#include "sandbox/Sandbox.h"

#include <deque>

namespace glovebox {

/// The engine's sandboxes, and the services that they share.
class SandboxManager : public QObject {
    Q_OBJECT

public:
    explicit SandboxManager(const Home &home);

    Result<std::shared_ptr<Sandbox>> reserve(SandboxOptions options);

    /// For a sandbox that has ended, the error says why.
    Result<std::shared_ptr<Sandbox>> find(const QString &id) const;
    /// Null if no sandbox has this token.
    std::shared_ptr<Sandbox> findByToken(const QByteArray &untrusted) const;
    const std::vector<std::shared_ptr<Sandbox>> &all() const { return m_sandboxes; }

    /// {"sandboxes", "ended"}. Reserved sandboxes are left out.
    QJsonObject toJson() const;

    /// Ends every sandbox, and refuses new ones.
    Task<> shutDown();

    ImageStore &images() { return m_images; }
    ApprovalQueue &approvals() { return m_approvals; }
    NetworkHome &network() { return m_network; }
    const Hypervisor &hypervisor() const { return m_hypervisor; }

Q_SIGNALS:
    void changed();

private:
    void forgetEnded();

    QString m_sessionFolder;
    ImageStore m_images;
    Hypervisor m_hypervisor;
    ApprovalQueue m_approvals;
    NetworkHome m_network;
    std::vector<std::shared_ptr<Sandbox>> m_sandboxes;
    std::deque<std::pair<QString, Sandbox::Ending>> m_ended;
    bool m_shuttingDown = false;
};

} // namespace glovebox
