#include "service/operator/OperatorLimits.h"

#include <algorithm>

namespace glovebox {

namespace {

/// These only look, stop something, or go along a pipeline. A method that is not listed is refused.
bool leavesApproversAlone(const QString &method)
{
    static const QStringList methods =
        QString("sandbox.start sandbox.describe sandbox.remove sandbox.screenshot sandbox.act sandbox.perform "
                "sandbox.rewind sandbox.reset checkpoint.take checkpoint.remove screen.watch events.watch "
                "control.pause control.resume control.tell network.list network.watch network.revoke "
                "approval.picture approval.card approval.decide grant.revoke grant.policy clipboard.write "
                "clipboard.read files.stage files.write files.read downloads.list downloads.collect "
                "downloads.collected mcp.attach mcp.message evaluation.conclude")
            .split(' ');
    return methods.contains(method);
}

} // namespace

Result<> checkLeavesApproversTheirSay(const RpcCall &call, const Policy &policy)
{
    const QString &method = call.method;
    if (policy.everyDemand().isEmpty())
        return {};
    const bool coversAll = !policy.settings().demand.isEmpty();
    const auto demandsForActions = [](const Rule &rule) {
        return !rule.demand.isEmpty() && rule.kind != RuleKind::Request && rule.kind != RuleKind::Clipboard &&
               rule.kind != RuleKind::File;
    };
    bool isAllowed = leavesApproversAlone(method);
    // A person's input passes no rule on actions, and its text is not followed.
    if (method == "control.take" || method == "control.input" || (isAllowed && call.params["take_over"].toBool()))
        isAllowed = !coversAll && std::ranges::none_of(policy.settings().rules, demandsForActions);
    // A fork does not know of a risky click whose effect is yet to be held.
    else if (method == "sandbox.fork")
        isAllowed = !coversAll;
    if (isAllowed)
        return {};
    return failure(ErrorKind::Refused,
                   "The policy %1 names its approvers, and this would get round them. Only root may do it.",
                   inQuotes(policy.name()));
}

} // namespace glovebox
