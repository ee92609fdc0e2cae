#include "service/operator/OperatorRequest.h"

namespace glovebox {

namespace {

Task<Result<Message>> takeCheckpoint(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const QJsonObject checkpoint,
              co_await request.sandbox->checkpoints().take(request.text("name"), request.by));
    co_return Message{checkpoint};
}

Task<Result<Message>> removeCheckpoint(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await request.sandbox->checkpoints().remove(request.text("name")));
    co_return Message();
}

Task<Result<Message>> rewindSandbox(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const QJsonObject checkpoint,
              co_await request.sandbox->checkpoints().rewind(request.text("name"), request.by));
    co_return Message{checkpoint};
}

Task<Result<Message>> resetSandbox(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await request.sandbox->checkpoints().reset(request.by));
    co_return Message{request.sandbox->toJson()};
}

Task<Result<Message>> forkSandbox(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const QString id, co_await request.sandbox->checkpoints().fork(request.text("name"), request.by));
    co_return Message{{{"id", id}}};
}

Task<Result<Message>> keepSandboxDisk(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await request.sandbox->checkpoints().setKept(request.params["keep"].toBool(true), request.by));
    co_return Message{request.sandbox->toJson()};
}

Task<Result<Message>> saveTemplate(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await request.sandbox->checkpoints().saveTemplate(request.text("name"), request.by));
    co_return Message();
}

} // namespace

OperatorMethods checkpointMethods()
{
    return {{"checkpoint.take", takeCheckpoint}, {"checkpoint.remove", removeCheckpoint},
            {"sandbox.rewind", rewindSandbox},   {"sandbox.reset", resetSandbox},
            {"sandbox.fork", forkSandbox},       {"sandbox.keep", keepSandboxDisk},
            {"template.save", saveTemplate}};
}

} // namespace glovebox
