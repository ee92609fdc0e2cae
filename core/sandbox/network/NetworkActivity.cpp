#include "sandbox/network/NetworkActivity.h"

#include "base/Clock.h"
#include "policy/writes/Evaluation.h"

#include <QJsonArray>

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype maxListedHosts = 500;
constexpr qsizetype maxListedAttempts = 200;
constexpr qsizetype maxBlockedInResult = 10;

constexpr auto botCheckNotice =
    "It answered with a test for robots, which may never pass while its traffic is inspected.";

/// The request alone, unless its whole host is closed.
QString blockedThing(const ConnectionRecord &attempt)
{
    static const QList aboutRequests{DecidedBy::Rule,       DecidedBy::Writes,      DecidedBy::ReadOnly,
                                     DecidedBy::Background, DecidedBy::CarriedText, DecidedBy::Tracking};
    const Decision &decision = attempt.decision;
    if (!attempt.request || (decision.rule.startsWith("network.") && !aboutRequests.contains(decision.source)))
        return attempt.endpoint.toString();
    return visibleText(elided(attempt.request->method + ' ' + attempt.request->url, 200));
}

} // namespace

void NetworkActivity::add(const ConnectionRecord &attempt)
{
    QJsonObject json = attempt.toJson();
    json.remove("fields");
    json["time"] = timestampNow();
    m_attempts[attempt.number] = json;
    if (m_attempts.size() > maxListedAttempts)
        m_attempts.erase(m_attempts.cbegin());

    const bool allowed = attempt.decision.verdict == Verdict::Allow;
    const qsizetype index = std::ranges::find(m_hosts, attempt.endpoint, &Host::endpoint) - m_hosts.begin();
    m_hosts.prepend(index < m_hosts.size() ? m_hosts.takeAt(index) : Host{attempt.endpoint});
    m_hosts.resize(std::min(m_hosts.size(), maxListedHosts));
    Host &host = m_hosts.first();
    ++(allowed ? host.allowed : host.denied);
    host.raisedAlarm = host.raisedAlarm || attempt.decision.isAlarm();
    host.failedInspection =
        attempt.protocol == "tls" ? attempt.decision.source == DecidedBy::Inspection : host.failedInspection;
    host.latestAttempt = attempt.number;
    host.latest = {};
    for (const char *name : {"time", "verdict", "rule", "reason"})
        host.latest[name] = json.value(name);

    if (allowed)
        m_underWay[attempt.number] = attempt.endpoint;
    // The agent hears of a card's end with the card.
    else if (m_blocked.size() < maxBlockedInResult && (!attempt.answer || attempt.answer->request.isEmpty()))
        m_blocked[blockedThing(attempt)] =
            formatted("Blocked %4 (rule \"%1\"). %2%3", attempt.decision.rule, attempt.decision.reason,
                      attempt.write ? pageMayShowSuccess : "", blockedThing(attempt));
    if (attempt.write && !attempt.write->shape.isEmpty() && attempt.decision.source == DecidedBy::Background)
        m_refusedWrites.add(attempt.endpoint, *attempt.write);
    touch();
}

void NetworkActivity::add(const ConnectionOutcome &outcome)
{
    if (const auto attempt = m_attempts.find(outcome.number); attempt != m_attempts.end()) {
        const QJsonObject json = outcome.toJson();
        for (const QString &name : json.keys())
            attempt->insert(name, json[name]);
    }
    if (const auto host = std::ranges::find(m_hosts, m_underWay.take(outcome.number), &Host::endpoint);
        host != m_hosts.end()) {
        host->bytesSent += outcome.bytesSent;
        host->bytesReceived += outcome.bytesReceived;
        if (host->latestAttempt == outcome.number && !outcome.error.isEmpty())
            host->latest["error"] = outcome.error;
        if (outcome.metBotCheck && !std::exchange(host->metBotCheck, true))
            m_blocked[host->endpoint.toString()] =
                formatted("%1: %2 Only the operator can change that.", host->endpoint.host, botCheckNotice);
    }
    touch();
}

void NetworkActivity::touch()
{
    ++m_version;
    m_changed.notify();
}

QJsonObject NetworkActivity::toJson(const std::function<bool(const Endpoint &, const QString &)> &canAllow,
                                    const std::function<bool(const Endpoint &)> &isInspected) const
{
    QJsonArray hosts;
    for (const Host &host : m_hosts) {
        QJsonObject json = host.latest;
        json["host"] = host.endpoint.host;
        json["port"] = host.endpoint.port;
        json["site"] = siteOf(host.endpoint.host);
        json["allowed"] = host.allowed;
        json["denied"] = host.denied;
        json["bytes_sent"] = host.bytesSent;
        json["bytes_received"] = host.bytesReceived;
        json["alarm"] = host.raisedAlarm;
        json["can_tunnel"] = (host.metBotCheck || host.failedInspection) && isInspected(host.endpoint);
        if (json["can_tunnel"].toBool() && host.metBotCheck && json["verdict"] == "allow")
            json["error"] = botCheckNotice;
        json["can_allow"] = json["rule"] != ruleNameOf(DecidedBy::Protocol) &&
                            json["rule"] != ruleNameOf(DecidedBy::MalformedHost) &&
                            canAllow(host.endpoint, json["rule"].toString());
        hosts += json;
    }
    QJsonArray attempts;
    for (const QJsonObject &attempt : m_attempts)
        attempts += attempt;
    return {{"hosts", hosts}, {"attempts", attempts}, {"refused_writes", m_refusedWrites.toJson()}};
}

QStringList NetworkActivity::reachedHosts() const
{
    QStringList hosts;
    for (const Host &host : m_hosts) {
        if (host.allowed > 0)
            hosts += host.endpoint.host;
    }
    return hosts;
}

QStringList NetworkActivity::takeBlocked()
{
    return std::exchange(m_blocked, {}).values();
}

} // namespace glovebox
