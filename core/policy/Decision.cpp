#include "policy/Decision.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr std::pair<DecidedBy, const char *> builtInRules[]{
    // NOLINT(modernize-avoid-c-arrays)
    {DecidedBy::NetworkDefault, "network.default"},
    {DecidedBy::PageHosts, "network.page_hosts"},
    {DecidedBy::Writes, "network.writes"},
    {DecidedBy::ReadOnly, "network.read_only"},
    {DecidedBy::Background, "network.background"},
    {DecidedBy::Tracking, "network.deny_background"},
    {DecidedBy::CarriedText, "network.carried_text"},
    {DecidedBy::LocalAddress, "network.local"},
    {DecidedBy::MalformedRequest, "request.malformed"},
    {DecidedBy::MalformedHost, "network.malformed"},
    {DecidedBy::HostMismatch, "network.mismatch"},
    {DecidedBy::Protocol, "network.protocol"},
    {DecidedBy::Inspection, "network.inspect"},
    {DecidedBy::Unresolved, "network.unresolved"},
    {DecidedBy::ConnectionLimit, "network.limit"},
    {DecidedBy::TrafficLimit, "limits.traffic"},
    {DecidedBy::Halt, "halt"},
    {DecidedBy::SafetyCheck, "model-safety-check"},
    {DecidedBy::Reviewer, "judge"},
    {DecidedBy::ReviewerFailure, "judge.failed"},
    {DecidedBy::SecretMisdirected, "secret.misdirected"},
    {DecidedBy::SecretNotGiven, "secret.not_given"},
    {DecidedBy::SecretExpired, "secret.expired"},
    {DecidedBy::SecretUnencrypted, "secret.unencrypted"},
    {DecidedBy::SecretValue, "secret.value"},
};

DecidedBy sourceNamed(const QString &rule)
{
    const auto *found = std::ranges::find_if(builtInRules, [&rule](const auto &one) { return rule == one.second; });
    return found == std::end(builtInRules) ? DecidedBy::Setting : found->first;
}

} // namespace

QString ruleNameOf(DecidedBy source)
{
    const auto *found = std::ranges::find(builtInRules, source, &std::pair<DecidedBy, const char *>::first);
    return found == std::end(builtInRules) ? QString() : found->second;
}

Decision::Decision(Verdict given, QString setting, QString why)
    : verdict(given), rule(std::move(setting)), reason(std::move(why))
{
}

Decision::Decision(Verdict given, DecidedBy by, QString why)
    : verdict(given), source(by), rule(ruleNameOf(by)), reason(std::move(why))
{
}

Decision Decision::turned(Verdict to, QString why) const
{
    Decision other(to, rule, std::move(why));
    other.source = source;
    return other;
}

QJsonObject Decision::addedTo(QJsonObject facts) const
{
    facts["verdict"] = verdictName(verdict);
    facts["rule"] = rule;
    if (sourceNamed(rule) != DecidedBy::Setting)
        facts["own_rule"] = source == DecidedBy::Rule;
    if (isAlarm())
        facts["alarm"] = true;
    return facts;
}

std::optional<Decision> Decision::fromFacts(const QJsonObject &facts)
{
    for (const Verdict given : {Verdict::Allow, Verdict::Ask, Verdict::Deny}) {
        Decision decision(given, facts["rule"].toString());
        decision.source = facts["own_rule"].toBool() ? DecidedBy::Rule : sourceNamed(decision.rule);
        if (facts["verdict"] == verdictName(given))
            return decision;
    }
    return std::nullopt;
}

QString verdictName(Verdict verdict)
{
    return verdict == Verdict::Allow ? "allow" : verdict == Verdict::Ask ? "ask" : "deny";
}

QString accessName(SiteAccess access)
{
    return access == SiteAccess::ReadOnly ? "read_only" : access == SiteAccess::Asks ? "ask" : "trust";
}

Decision stricterOf(const Decision &first, const Decision &second)
{
    Decision stricter =
        second.verdict > first.verdict || (second.verdict == first.verdict && first.rule.isEmpty()) ? second : first;
    if (first.verdict == Verdict::Ask && second.verdict == Verdict::Ask)
        stricter.demand = first.demand.joinedWith(second.demand);
    return stricter;
}

} // namespace glovebox
