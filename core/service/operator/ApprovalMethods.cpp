#include "policy/PolicyWriter.h"
#include "sandbox/ApprovalService.h"
#include "service/operator/OperatorRequest.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

Task<Result<Message>> approvalPicture(OperatorRequest request)
{
    GB_CO_LET(const auto approval, request.sandbox->context()->approvals->findPending(request.text("id")));
    co_return Message{{}, approval->request.png};
}

Result<SiteAccess> accessNamed(const QString &name)
{
    for (const SiteAccess access : {SiteAccess::ReadOnly, SiteAccess::Asks, SiteAccess::Trusted}) {
        if (name == accessName(access))
            return access;
    }
    return badInput(R"("access" is "read_only", "ask" or "trust", and not %1.)", inQuotes(name));
}

Task<Result<Message>> decideApproval(OperatorRequest request)
{
    const auto context = request.sandbox->context();
    GB_CO_LET(const auto approval, context->approvals->findPending(request.text("id")));

    const bool takesOver = request.params["take_over"].toBool();
    ApprovalService::Ruling ruling{.approves = request.params["approve"].toBool() && !takesOver,
                                   .note = takesOver && request.text("note").isEmpty() ? "I will do this myself."
                                                                                       : request.text("note"),
                                   .fingerprint = request.text("fingerprint").toUtf8(),
                                   .scope = request.text("scope"),
                                   .grantTime = Milliseconds(request.params["grant_ms"].toInteger()),
                                   .grantsShape = request.params["like"].toBool()};
    GB_CO_LET(ruling.access, accessNamed(request.params["access"].toString("ask")));
    GB_CO_LET(const QString grant, co_await ApprovalService(context.get()).decide(approval, ruling, request.by));
    if (takesOver)
        context->control->takeOver(request.by);
    co_return grant.isEmpty() ? Message() : Message{{{"grant", grant}}};
}

Task<Result<Message>> revokeRuleGrant(OperatorRequest request)
{
    const auto context = request.sandbox->context();
    GB_CO_LET(const TimedGrant grant, context->grants->find(request.text("id")));
    co_await ApprovalService(context.get()).revoke(grant, request.by);
    co_return Message();
}

Task<Result<Message>> policyWithGrant(OperatorRequest request)
{
    GB_CO_LET(const TimedGrant grant, request.sandbox->context()->grants->find(request.text("id")));
    const GrantScope &scope = grant.scope;
    PolicyGrant saved{.rule = scope.rule, .packs = scope.pack.split(',', Qt::SkipEmptyParts), .shape = scope.shape};
    if (!scope.site.isEmpty()) {
        GB_CO_LET(saved.hosts.emplace_back(), HostPattern::parse(Endpoint{scope.site, httpPort}.urlHost()));
    }
    // A new file holds all of the sandbox's policy, so that the grant is its only difference.
    QString text = request.text("text").trimmed().isEmpty() ? request.sandbox->context()->policy().resolvedText()
                                                            : request.text("text");
    static const QRegularExpression namedAfterLine(R"(:\d+\z)");
    if (scope.rule.contains(namedAfterLine) && !text.contains(tomlText(scope.rule)))
        co_return badInput("The rule %1 is named after its line, so an edit could pass the grant to another. Give it a "
                           "`name`, or save to a new file.",
                           inQuotes(scope.rule));
    const QString table = grantTable(saved).trimmed() + '\n';
    if (!text.endsWith('\n'))
        text += '\n';
    const bool isThere = text.endsWith('\n' + table) || text.contains('\n' + table + '\n');
    co_return Message{{{"text", isThere ? text : text + '\n' + table}}};
}

} // namespace

OperatorMethods approvalMethods()
{
    return {{"approval.picture", approvalPicture},
            {"approval.decide", decideApproval},
            {"grant.revoke", revokeRuleGrant},
            {"grant.policy", policyWithGrant}};
}

} // namespace glovebox
