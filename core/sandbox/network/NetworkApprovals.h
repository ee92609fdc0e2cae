#pragma once

#include "sandbox/network/NetworkLogger.h"

namespace glovebox {

/// Also puts the gateway's questions before a person, and tells the agent what came of them.
class NetworkApprovals : public NetworkLogger {
public:
    using NetworkLogger::NetworkLogger;

    Task<ApprovalResult> ask(NetworkApprovalRequest question, CancelToken cancel) override;
    /// What the agent should know about the network since it was last told. Empty if nothing.
    QString takeNews(bool withBlocked);

private:
    /// A card. It outlives the request that raised it, so that the same request, sent again, finds it.
    struct Held {
        std::shared_ptr<const Approval> approval;
        /// Completes once the decision is in the log, and a yes has been spent.
        Completion<Result<>> settled;
        int waiters = 0;
        /// One of them has gone ahead on the yes.
        bool isTaken = false;
    };

    Task<> present(std::shared_ptr<Held> held, NetworkApprovalRequest question, CancelToken cancel);
    Task<Result<ApprovalRequest>> cardOf(NetworkApprovalRequest question);
    Task<Result<>> hold(std::shared_ptr<Held> held, NetworkApprovalRequest question, CancelToken cancel);
    /// After a yes: false if it lapses before a request is there to use it.
    Task<bool> awaitRequest(std::shared_ptr<Held> held);
    void tellAgent(const Approval &approval, const QString &news);

    QMap<QByteArray, std::shared_ptr<Held>> m_held;
    /// By the approval's id.
    QMap<QString, QString> m_decisionNews;
};

} // namespace glovebox
