#include "policy/CdpOffer.h"

#include <algorithm>

namespace glovebox {

namespace {

// By content, since a fork or a saved policy has its inherited rules written out as its own.
bool haveSameActionRules(const PolicySettings &first, const PolicySettings &second)
{
    const auto gist = [](const PolicySettings &settings) {
        std::vector<std::tuple<RuleKind, Verdict, bool, QStringList, bool>> rules;
        for (const Rule &rule : settings.rules) {
            if (rule.kind != RuleKind::Request) {
                rules.emplace_back(rule.kind, rule.verdict, rule.match.has_value(), rule.packs,
                                   rule.holdsEffect && settings.holdsEffects);
            }
        }
        return rules;
    };
    return first.unreadableClicks == second.unreadableClicks && gist(first) == gist(second);
}

bool isAtMostLoosened(const TransferSettings &own, const TransferSettings &builtIn)
{
    const auto fits = [](Verdict now, Verdict was) { return now == was || (was == Verdict::Ask && now < was); };
    return fits(own.toGuest, builtIn.toGuest) && fits(own.fromGuest, builtIn.fromGuest) &&
           own.maxSize >= builtIn.maxSize;
}

bool guardsLikeABuiltIn(const PolicySettings &own)
{
    static const auto builtIns = [] {
        std::vector<std::shared_ptr<const Policy>> policies;
        for (const QString &name : builtInPolicyNames())
            policies.push_back(PolicySource::load(name).and_then(Policy::parse).value());
        return policies;
    }();
    return std::ranges::any_of(builtIns, [&own](const auto &policy) {
        const PolicySettings &builtIn = policy->settings();
        return haveSameActionRules(own, builtIn) && isAtMostLoosened(own.clipboard, builtIn.clipboard) &&
               isAtMostLoosened(own.files, builtIn.files);
    });
}

} // namespace

std::optional<Decision> refusalOfCdp(const Policy &policy)
{
    const auto denial = [](const QString &reason) { return Decision(Verdict::Deny, "tools.cdp", reason); };
    const auto unlessNamed = [&denial](const QString &cause) {
        return denial(formatted("CDP is off, because %1. `cdp = true` under [tools] turns it on.", cause));
    };
    if (policy.settings().tools.contains(cdpTool))
        return policy.offersTool(cdpTool) ? std::nullopt : std::optional(denial("The policy turns CDP off."));
    if (!policy.offersTool("bash"))
        return unlessNamed("it has the power of the bash tool, which the policy removes");
    if (!guardsLikeABuiltIn(policy.settings()))
        return unlessNamed("its scripts would pass the policy's own rules on clicks, text, commands or transfers");
    return std::nullopt;
}

} // namespace glovebox
