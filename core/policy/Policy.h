#pragma once

#include "policy/Intent.h"
#include "policy/PolicySource.h"
#include "policy/RequestRules.h"

#include <memory>

namespace glovebox {

/// Clipboard text or a file on its way in or out.
struct Transfer {
    enum class Kind { Clipboard, File };

    Kind kind = Kind::Clipboard;
    Direction direction = Direction::ToGuest;
    QByteArray content;
    /// A file's name.
    QString name;
};

/// Decides, and does nothing else: no I/O and no state.
class Policy {
public:
    static Result<std::shared_ptr<const Policy>> parse(const PolicySource &source);
    /// This policy with one more file laid over it. The name stays.
    Result<std::shared_ptr<const Policy>> amended(const QString &origin, const QByteArray &toml) const;

    QString name() const { return m_settings.name; }
    /// One self-contained TOML file that parses back to the same policy.
    QString resolvedText() const;
    QStringList warnings() const { return m_settings.warnings; }
    const PolicySettings &settings() const { return m_settings; }
    const Limits &limits() const { return m_settings.limits; }
    const NetworkSettings &network() const { return m_settings.network; }
    std::chrono::milliseconds approvalExpiry() const { return m_settings.approvalExpiry; }
    bool recordsBodies() const { return m_settings.recordsBodies; }
    /// All that any of its cards could demand.
    Demand everyDemand() const;
    bool offersTool(const QString &tool) const { return m_settings.tools.value(tool); }

    /// The strictest of decideParts(). If no rule matches, that is Allow, or the verdict on unreadable clicks.
    /// `site` is the canonical site on the screen. It is for the policy's grants, and empty if unknown.
    Decision decide(const Intent &intent, const QString &site = {}) const;
    /// That of the first rule that matches; for commands of several packs, one for each. Never empty.
    QList<Decision> decideParts(const Intent &intent, const QString &site) const;
    /// Whether any click can be held or denied.
    bool judgesClicks() const;
    /// Whether the text round a control with this label can change the decision.
    bool needsAround(const QString &label) const;
    Decision decideTransfer(const Transfer &transfer) const;

    Decision decideConnection(const Endpoint &endpoint) const;
    /// Of a request that the agent has just caused. Whether its host may be reached is decideConnection()'s matter.
    RequestDecision decideRequest(const Request &request, const CallCounts &calls) const;
    /// Whether a saved grant covers this. `port` is 0 unless it is about a request.
    bool hasGrant(const GrantScope &scope, quint16 port = 0) const;
    /// Whether the gateway opens TLS to this endpoint and insists on HTTP inside.
    bool inspects(const Endpoint &endpoint) const;
    /// Whether a request rule names this endpoint, so that nothing but readable HTTP may go there.
    bool hasRulesFor(const Endpoint &endpoint) const;
    /// Whether requests to any host can be held or denied.
    bool hasRulesForAnyHost() const;
    bool tunnels(const Endpoint &endpoint) const;
    std::optional<Route> routeFor(const Endpoint &endpoint) const;

    /// {"connect": "host:443"}
    Decision probeConnection(const QString &untrustedEndpoint) const;
    /// {"request": {"method", "url", "fields"}}: the stricter of the host's verdict and the rules'.
    Decision probeRequest(const QJsonObject &untrustedRequest) const;

private:
    PolicySettings m_settings;
};

} // namespace glovebox
