#pragma once

#include "gateway/origins/CardTurns.h"
#include "gateway/pipeline/HostGate.h"
#include "gateway/pipeline/SecretGuard.h"

namespace glovebox {

class Gateway;

/// What the pipeline needs of the connection, or the stream, that a request came on.
class Carrier {
public:
    virtual ~Carrier() = default;

    /// Cancelled once nothing more may pass.
    virtual CancelToken cancelToken() const = 0;
    /// Whether the way to the server is one that the operator mapped.
    virtual bool isMapped() const = 0;
    /// Until `done`, ends the request if the guest stops waiting for it.
    virtual Task<> watchGuest(CancelToken done) const = 0;
    /// While it waits for a person.
    virtual void setHeld(bool isHeld) = 0;
    virtual void cutIfAbandoned() const = 0;
    /// Ends the request if a later change of policy or grants makes this false.
    virtual void keepWhile(std::function<bool()> isAllowed) = 0;
    /// Finds the server. If that fails, `decision` becomes a denial.
    virtual Task<> locate(Decision *decision) = 0;
};

/// The recorded verdict on one request and, if that allows it, all that is needed to send it.
struct Permit {
    ConnectionRecord attempt;
    /// As judged, with placeholders.
    std::shared_ptr<const GuestRequest> request;
    /// As it is to be sent.
    GuestRequest outgoing;
    SecretGuard secrets{{}, {}, false};
    /// Set if only a page named its host.
    std::optional<PageLinks::Link> link;
    /// It needed a yes, so if its server never answers, the same request needs another.
    bool mustNotRepeat = false;

    bool allows() const { return attempt.decision.verdict == Verdict::Allow; }
};

/// The one path of every request: check its secrets, evaluate, ask a person if need be, record. It touches no socket.
class RequestPipeline {
public:
    /// The gateway owns it.
    explicit RequestPipeline(Gateway *gateway) : m_gateway(gateway) {}

    /// Fails if the verdict cannot be recorded. `begun` is the uptime at which the request began to arrive.
    Task<Result<Permit>> admit(GuestRequest request, Carrier *carrier, Milliseconds begun);
    /// An approved request is on its way, or has been answered.
    void noteUnanswered(const GuestRequest &request, bool isUnanswered);
    /// The reply to a permitted request sends the browser on.
    void noteRedirect(const Permit &permit, const QByteArray &location);

private:
    struct Passage;

    Task<Decision> decide(Passage *passage);
    Task<> read(Passage *passage);
    Task<> trace(Passage *passage);
    Task<std::optional<ApprovalResult>> awaitTurn(Passage *passage);
    Decision judgeHost(const Passage &passage) const;
    Circumstances circumstancesOf(const Passage &passage) const;
    Task<> letWriteGoFirst(Passage *passage);
    Task<ApprovalResult> ask(const Passage *passage);
    std::function<bool()> validityOf(const Passage &passage, Verdict strictestHost) const;
    ConnectionRecord attemptOf(const Passage &passage, const Decision &decision) const;

    Gateway *m_gateway;
    QSet<QString> m_knownQueries;
    QList<GrantScope> m_refusals;
    int m_heldRequests = 0;
    /// The latest risky step that has had a card for a write, or a yes for anything. What it reads besides may pass.
    qint64 m_settledStep = 0;
    /// Something that is no write waits for a person as a risky step's effect.
    bool m_asksAboutARead = false;
    Notifier m_cardsChanged;
    CardTurns m_turns;
    /// The host and the target to which the latest sign-in or approved write has sent the browser.
    QByteArray m_landing;
};

} // namespace glovebox
