#pragma once

#include "ocr/ScreenReader.h"
#include "service/agent/AgentRoutes.h"
#include "service/operator/OperatorRequest.h"

namespace glovebox {

/// The process of one sandbox. It answers the engine's calls, and tells it of each change. Before it is given its
/// sandbox, it can wait as a spare. It is never destroyed.
class SandboxService : public QObject {
public:
    explicit SandboxService(EngineClient *engine);

private:
    void serveLink(int socket);
    Task<Result<Message>> answer(std::shared_ptr<OperatorLink> link, RpcCall call);
    Task<Result<Message>> dispatch(std::shared_ptr<OperatorLink> link, RpcCall call);
    Task<Result<>> prepareSpare(RpcCall call);
    Task<Result<>> open(RpcCall call);
    void configure(const QJsonObject &settings);
    /// Sends the parts of the state that have changed.
    void keepGuestFromPage(const QJsonObject &page);
    void publishState();

    EngineClient *m_engine;
    Launcher m_launcher;
    ScreenReader m_reader;
    OperatorMethods m_methods;
    /// The engine's first link, on which it gives its orders.
    QPointer<RpcServer> m_control;
    RpcCall m_stateWatch;
    QSet<QString> m_staleParts;
    QTimer m_publishing;

    std::unique_ptr<Sandbox> m_sandbox;
    std::optional<AgentRoutes> m_agentRoutes;
    QJsonObject m_settings;
    QList<Secret> m_secrets;
    std::shared_ptr<OwnAddresses> m_ownAddresses = std::make_shared<OwnAddresses>();
};

} // namespace glovebox
