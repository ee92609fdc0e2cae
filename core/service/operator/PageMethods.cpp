#include "base/Json.h"
#include "card/ShownCard.h"
#include "passkey/SignedDecision.h"
#include "sandbox/ApprovalService.h"
#include "service/operator/OperatorRequest.h"

namespace glovebox {

namespace {

Task<Result<Message>> showCard(OperatorRequest request)
{
    GB_CO_LET(const auto approval, request.sandbox->context()->approvals->findPending(request.text("id")));
    co_return Message{{{"card", ShownCard::of(*approval).text}}, approval->request.png};
}

Task<Result<Message>> showScreenToPage(OperatorRequest request)
{
    const auto context = request.sandbox->context();
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const QByteArray png, co_await context->desktop->screenshot());
    if (context->control->isPrivate())
        co_return failure(ErrorKind::Refused, "A person has taken over, so the screen is hidden.");
    co_return Message{{}, png};
}

Roster rosterIn(const QJsonObject &json)
{
    Roster roster;
    for (const QString &device : json.keys())
        roster[device] = toStringList(json[device]);
    return roster;
}

/// The engine has added the paired "device" that the assertion names, and the "roster".
Task<Result<Message>> decideSigned(OperatorRequest request)
{
    const auto context = request.sandbox->context();
    GB_CO_LET(const auto approval, context->approvals->findPending(request.text("id")));
    const ShownCard card = ShownCard::of(*approval);
    const QJsonObject device = request.params.value("device").toObject();
    ApprovalService::Ruling ruling{.approves = request.params.value("approve").toBool(), .note = request.text("note")};
    if (ruling.approves && !card.isWhole)
        co_return failure(ErrorKind::Refused, "This request is too long to be approved on the page.");

    const Statement statement{context->id, approval->id,
                              approvalStateName(ruling.approves ? ApprovalState::Approved : ApprovalState::Denied),
                              Statement::digestOf(card.text, ruling.note)};
    GB_CO_LET(ruling.proof.signature, signatureForLog(statement, device, request.params.value("assertion").toObject()));
    // The log holds neither a clipboard's text nor anything of a takeover.
    if (approval->request.type != "clipboard" && !approval->request.isPrivate &&
        !context->control->wasPrivateSince(approval->raised))
        ruling.proof.shownCard = card.text;
    const Principal signer{device["person"].toString(), Principal::passkey};
    if (ruling.approves && !approval->request.demand.isEmpty()) {
        const Roster roster = rosterIn(request.params.value("roster").toObject());
        GB_CO_TRY(co_await ApprovalService(context.get())
                      .endorse(approval, {signer.account, ruling.note, ruling.proof}, roster));
    } else {
        GB_CO_TRY(co_await ApprovalService(context.get()).decide(approval, ruling, signer));
    }
    co_return Message();
}

} // namespace

OperatorMethods pageMethods()
{
    return {{"approval.card", showCard}, {"approval.decide_signed", decideSigned}, {"page.screen", showScreenToPage}};
}

} // namespace glovebox
