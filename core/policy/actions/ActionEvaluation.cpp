#include "policy/actions/ActionEvaluation.h"

#include "policy/CdpOffer.h"

#include <algorithm>

namespace glovebox {

namespace {

/// The strictest verdict on anything that the action aims at.
ActionEvaluation applyActionRules(const Policy &policy, const ActionFacts &facts, const QList<GrantScope> &grants)
{
    ActionEvaluation result;
    if (facts.tool == cdpTool)
        result.decision = refusalOfCdp(policy).value_or(result.decision);
    else if (!facts.tool.isEmpty() && !policy.offersTool(facts.tool))
        result.decision = {Verdict::Deny, "tools." + facts.tool,
                           formatted("The policy does not offer the %1 tool.", facts.tool)};
    const auto apply = [&](const Intent &intent) {
        for (Decision &part : policy.decideParts(intent, facts.site)) {
            if (const GrantScope scope{part.rule, facts.site, part.pack};
                part.verdict == Verdict::Ask && part.demand.isEmpty() && grants.contains(scope)) {
                part.verdict = Verdict::Allow;
                if (!result.usedGrants.contains(scope))
                    result.usedGrants += scope;
            }
            if (part.verdict == Verdict::Ask && !result.questions.contains(part))
                result.questions += part;
            else if (part.verdict == Verdict::Allow && part.holdsEffect)
                result.granted += part;
            result.decision = stricterOf(result.decision, part);
        }
    };
    std::ranges::for_each(facts.intents, apply);
    if (facts.pressesUnseen && policy.judgesClicks())
        apply(ClickIntent{});
    for (size_t index = 0; index < facts.targets.size(); ++index) {
        const Decision before = result.decision;
        std::ranges::for_each(facts.targets[index], apply);
        if (index < facts.guestNames.size()) {
            const QList<Decision> granted = result.granted;
            std::ranges::for_each(facts.guestNames[index], apply);
            result.granted = granted;
        }
        if (result.decision != before)
            result.decisiveTarget = index;
    }
    return result;
}

} // namespace

ActionEvaluation evaluateAction(const Policy &policy, const ActionFacts &facts,
                                const ActionCircumstances &circumstances)
{
    if (circumstances.limit)
        return {*circumstances.limit};
    ActionEvaluation result = applyActionRules(policy, facts, circumstances.grants);
    Decision &decision = result.decision;
    if (circumstances.transfer && decision.verdict != Verdict::Deny)
        decision = decision.verdict == Verdict::Ask && !decision.demand.isEmpty()
                       ? stricterOf(*circumstances.transfer, decision)
                       : *circumstances.transfer;
    // Nothing inside the VM lasts, so the person is asked where the effect leaves it, if it can be seen there.
    const bool isDeferred = decision.verdict == Verdict::Ask && circumstances.isEffectVisible &&
                            !circumstances.transfer && !circumstances.isFlagged &&
                            std::ranges::all_of(result.questions, &Decision::holdsEffect);
    if (isDeferred)
        decision.verdict = Verdict::Allow;
    if (circumstances.isFlagged && decision.verdict == Verdict::Allow)
        decision = {Verdict::Ask, DecidedBy::SafetyCheck, "The agent's model asks for a person's confirmation."};
    if (circumstances.review && circumstances.review->verdict > decision.verdict)
        decision = *circumstances.review;
    else if (isDeferred)
        result.deferred = result.questions;
    return result;
}

} // namespace glovebox
