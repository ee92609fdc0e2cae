#pragma once

#include "gateway/Gateway.h"
#include "http/Dialer.h"
#include "keys/SecretStore.h"
#include "support/MockServer.h"

#include <QTemporaryDir>

namespace glovebox::test {

/// A person and a log, played by the test.
struct ScriptedDelegate : GatewayDelegate {
    struct Card {
        NetworkApprovalRequest question;
        Completion<ApprovalResult> answer;
        CancelToken withdrawn;
    };

    QList<Card> cards;
    QList<ConnectionRecord> attempts;
    QList<ConnectionOutcome> outcomes;
    bool logIsBroken = false;
    QString failureMessage;

    Task<ApprovalResult> ask(NetworkApprovalRequest question, CancelToken cancel) override;
    Task<Result<>> record(ConnectionRecord attempt) override;
    Task<Result<>> record(ConnectionOutcome outcome) override;
    void networkFailed(const QString &message) override { failureMessage = message; }
};

/// A gateway without a VM. In a policy, SERVER stands for the mock server's address, and no name resolves to anything
/// but loopback.
class GatewayRig {
public:
    explicit GatewayRig(const QString &policy, bool serverIsProxy = false);
    ~GatewayRig() { gateway->stop(); }

    void setPolicy(const QString &policy) const;
    /// The guest's end of a new connection.
    std::shared_ptr<Stream> connectTo(const QString &destination) const;
    /// Sends the bytes, and returns all that comes back until the gateway hangs up.
    Task<QByteArray> exchange(QString destination, QByteArray bytes) const;
    /// The real curl, trusting both authorities. Returns its output or its error.
    Task<QString> curl(QString destination, QStringList arguments) const;
    /// "verdict rule" of the latest attempt.
    QString lastVerdict() const;

    QTemporaryDir folder;
    MockServer server;
    std::shared_ptr<SecretStore> secrets = SecretStore::open(folder.filePath("secrets.json")).value();
    QStringList lookups;
    std::shared_ptr<OwnAddresses> ownAddresses = std::make_shared<OwnAddresses>();
    std::shared_ptr<ScriptedDelegate> delegate = std::make_shared<ScriptedDelegate>();
    std::shared_ptr<Gateway> gateway;
};

/// A request that asks for the connection to end after it.
QByteArray httpRequest(const QByteArray &line, const QByteArray &host, const QByteArray &headers = {},
                       const QByteArray &form = {});

} // namespace glovebox::test
