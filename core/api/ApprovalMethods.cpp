#include "api/Engine.h"
#include "api/OperatorSession.h"

namespace glovebox {

namespace {

Task<Result<Message>> listApprovals(OperatorRequest request)
{
    co_return Message{request.engine->sandboxes().approvals().toJson()};
}

Task<Result<Message>> approvalPicture(OperatorRequest request)
{
    GB_CO_LET(const auto approval, request.engine->sandboxes().approvals().findPending(request.text("id")));
    co_return Message{{}, approval->request.png};
}

Task<Result<Message>> decideApproval(OperatorRequest request)
{
    GB_CO_TRY(request.engine->sandboxes().approvals().decide(request.text("id"), request.params["approve"].toBool(),
                                                             request.text("note"), request.session->operatorName(),
                                                             request.text("scope")));
    co_return Message();
}

} // namespace

OperatorMethods approvalMethods()
{
    return {
        {"approval.list", listApprovals}, {"approval.picture", approvalPicture}, {"approval.decide", decideApproval}};
}

} // namespace glovebox
