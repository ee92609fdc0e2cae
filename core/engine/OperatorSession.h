#pragma once

#include "base/Lineage.h"
#include "engine/SandboxLinks.h"

namespace glovebox {

class DiskImport;
class Engine;
class OperatorSession;

/// A call on the operator socket.
struct EngineCall : RpcCall {
    Engine *engine = nullptr;
    SandboxManager *sandboxes = nullptr;
    std::shared_ptr<OperatorSession> session;
};

using EngineMethods = QMap<QString, Task<Result<Message>> (*)(EngineCall)>;

// docs/reference/operator-protocol.md describes them. Any other method is for a sandbox's process to answer.
EngineMethods deviceMethods();
EngineMethods engineMethods();
EngineMethods importMethods();
EngineMethods listMethods();
EngineMethods storeMethods();

/// One client of the operator socket.
class OperatorSession : public QObject, public std::enable_shared_from_this<OperatorSession> {
    Q_OBJECT

public:
    OperatorSession(Engine *engine, std::unique_ptr<QLocalSocket> socket, QString account, pid_t process,
                    bool isLimited);

    const Principal &principal() const { return m_principal; }
    /// It is a service's operator, and neither root nor the engine's own account.
    bool isLimited() const { return m_isLimited; }
    /// The process that this one relays MCP for, as in Lineage; empty if there is none.
    QString mcpClient() const { return m_mcpClient; }
    /// Ends the sandbox when this session ends.
    void own(const SandboxManager::Handle &sandbox) { m_owned.push_back(sandbox); }
    /// Has the sandbox's process answer the call. Its updates go no faster than the client takes them.
    Task<Result<Message>> forward(SandboxManager::Handle sandbox, RpcCall call);
    /// The disk that this client is sending, if any. It goes with the session.
    std::shared_ptr<DiskImport> &diskImport() { return m_diskImport; }

Q_SIGNALS:
    void ended();

private:
    /// A sandbox that an earlier call named, for later ones that name none.
    struct Partner {
        SandboxManager::Handle sandbox;
        std::shared_ptr<RpcClient> link;
    };

    Task<Result<Message>> answer(RpcCall call);
    Task<Result<Message>> route(RpcCall call);
    Task<Result<Message>> relay(Partner partner, RpcCall call);
    Result<Message> greet(const QJsonObject &params);
    Result<Message> stage(const RpcCall &call);
    bool comesFromAgent() const;
    void end();

    Engine *m_engine;
    RpcServer m_server;
    Principal m_principal;
    bool m_isLimited;
    bool m_hasGreeted = false;
    Lineage m_lineage;
    QString m_mcpClient;
    EngineMethods m_methods;
    SandboxLinks m_links;
    /// It goes on answering after its sandbox has ended.
    Partner m_mcp;
    QString m_collectedSandbox;
    QByteArray m_stagedFiles;
    std::shared_ptr<DiskImport> m_diskImport;
    std::vector<std::weak_ptr<SandboxHandle>> m_owned;
};

} // namespace glovebox
