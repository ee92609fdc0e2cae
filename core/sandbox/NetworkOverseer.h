#pragma once

#include "network/Overseer.h"
#include "sandbox/NetworkActivity.h"
#include "sandbox/SandboxContext.h"

namespace glovebox {

/// Joins a gateway to its sandbox's log and to the approval queue.
class NetworkOverseer : public Overseer, public std::enable_shared_from_this<NetworkOverseer> {
public:
    explicit NetworkOverseer(std::weak_ptr<SandboxContext> context) : m_context(std::move(context)) {}

    Task<Answer> ask(Question question, CancelToken cancel) override;
    Task<Result<>> record(Attempt attempt) override;
    Task<Result<>> record(AttemptOutcome outcome) override;
    void networkFailed(const QString &message) override;
    Provenance provenance() const override;
    Circumstances circumstancesOf(const Endpoint &endpoint, const Provenance &provenance) const override;
    void noteAdmitted(const Request &request, const Provenance &provenance, const Evaluation &evaluation) override;

    NetworkActivity &activity() { return m_activity; }
    /// Why the guest has no network. Empty if it has.
    const QString &failureMessage() const { return m_failure; }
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

    Task<> present(std::shared_ptr<Held> held, Question question, CancelToken cancel);
    Task<Result<ApprovalRequest>> cardOf(Question question);
    Task<Result<>> hold(std::shared_ptr<Held> held, Question question, CancelToken cancel);
    /// After a yes: false if it lapses before a request is there to use it.
    Task<bool> awaitRequest(std::shared_ptr<Held> held);
    void tellAgent(const Approval &approval, const QString &news);
    /// Adds who let a write through.
    void addAuthority(const Attempt &attempt, QJsonObject &facts);
    Task<Result<qint64>> append(Event event);

    std::weak_ptr<SandboxContext> m_context;
    NetworkActivity m_activity;
    QMap<QByteArray, std::shared_ptr<Held>> m_held;
    /// The event of each allowed attempt that has not ended.
    QHash<qint64, qint64> m_events;
    QSet<qint64> m_privateAttempts;
    /// The URLs of the requests that are held, and were made during a takeover.
    QStringList m_privateRequests;
    QString m_failure;
    /// By the approval's id.
    QMap<QString, QString> m_decisionNews;
    /// The approved action that the latest write passed on.
    std::shared_ptr<const Approval> m_spentCover;
};

} // namespace glovebox
