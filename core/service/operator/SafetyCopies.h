#pragma once

#include "sandbox/transfers/TransferPayload.h"
#include "service/operator/OperatorRequest.h"

namespace glovebox {

/// All that is in the guest's Downloads folder, on its way out.
TransferPayload downloadsPayload();

/// Sends a tree in updates, each with `fields`, until `isWanted` says no.
Task<> sendTree(OperatorRequest request, FileTree tree, QJsonObject fields = {}, std::function<bool()> isWanted = {});

/// Keeps the program that collects a sandbox's downloads supplied with a recent copy of them, judged by the policy, for
/// when the sandbox ends with no time to hand them over.
class SafetyCopies : public std::enable_shared_from_this<SafetyCopies> {
public:
    explicit SafetyCopies(OperatorRequest request) : m_request(std::move(request)) {}

    /// Sends a copy whenever the downloads have changed, until stop().
    Task<> watch();
    /// Stops watching, and sends one last copy if the policy is going to ask.
    Task<> finish();
    void stop() const { m_stopped.cancel(); }
    /// Has the collector drop its copy.
    void withdraw() const;

private:
    Task<> send(CancelToken cancel);

    OperatorRequest m_request;
    SandboxContext *m_context = m_request.sandbox->context().get();
    CancelToken m_stopped;
    /// Of the copy that the collector has.
    QString m_manifest;
    Verdict m_verdict = Verdict::Allow;
};

} // namespace glovebox
