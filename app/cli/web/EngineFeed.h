#pragma once

#include "base/Home.h"
#include "rpc/RpcClient.h"

#include <QJsonArray>

namespace glovebox {

/// The page's link to the engine, and what that last told. It outlives its tasks.
class EngineFeed {
public:
    /// Follows one engine after another. `page` has the parameters of page.serve, and `onServing` is called each time
    /// that an engine has taken them. Returns only if one refuses.
    Task<Error> follow(Home home, QJsonObject page, std::function<void()> onServing);

    /// An engine runs, and keeps its sandboxes from the page.
    bool isServing() const { return m_isServing; }
    Task<Result<Message>> call(QString method, QJsonObject params = {}, RpcOptions options = {}) const;

    /// Each has "id", "sandbox", "rule", "headline", "expires_in_ms" and "agent_waiting".
    QJsonArray approvals() const;
    /// By sandbox, ended ones too: how often its agent has said that its task ended. Empty before the first listing.
    const std::optional<QHash<QString, int>> &outcomes() const { return m_outcomes; }
    /// Empty unless it is paired.
    QJsonObject device(const QString &id) const;
    /// All that the page shows but for cards and screens.
    QJsonObject overview() const;

    /// Another after each change, and in each process.
    const QString &version() const { return m_version; }
    const Notifier &changed() const { return m_changed; }

private:
    void takeApprovals(const QJsonObject &listing);
    void takeSandboxes(const QJsonObject &listing);
    void takeDevices(const QJsonObject &listing);
    void noteChange();

    std::shared_ptr<RpcClient> m_engine;
    bool m_isServing = false;
    QJsonArray m_approvals;
    /// The uptime at which their "expires_in_ms" was so.
    Milliseconds m_approvalsTime{0};
    QJsonArray m_closed;
    QJsonArray m_sandboxes;
    std::optional<QHash<QString, int>> m_outcomes;
    bool m_isHalted = false;
    QJsonArray m_devices;
    QString m_version;
    Notifier m_changed;
};

} // namespace glovebox
