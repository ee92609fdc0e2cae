#include "service/operator/OperatorRequest.h"

namespace glovebox {

namespace {

Task<Result<Message>> takeControl(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    request.sandbox->context()->control->takeOver(request.by);
    co_return Message{request.sandbox->toJson()};
}

Task<Result<Message>> pauseAgent(OperatorRequest request)
{
    request.sandbox->context()->control->pause(formatted("Paused by %1.", request.by.name()), request.by);
    co_return Message{request.sandbox->toJson()};
}

Task<Result<Message>> resumeAgent(OperatorRequest request)
{
    GB_CO_TRY(checkNote(request.text("note")));
    request.sandbox->context()->control->resume(request.text("note"), request.by);
    co_return Message{request.sandbox->toJson()};
}

Task<Result<Message>> giveInput(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await request.sandbox->takeover().giveInput(request.params["events"].toArray()));
    co_return Message();
}

} // namespace

OperatorMethods controlMethods()
{
    return {{"control.take", takeControl},
            {"control.pause", pauseAgent},
            {"control.resume", resumeAgent},
            {"control.input", giveInput}};
}

} // namespace glovebox
