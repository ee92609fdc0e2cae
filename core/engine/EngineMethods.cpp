#include "base/Account.h"
#include "base/Version.h"
#include "engine/Engine.h"
#include "engine/OperatorSession.h"

#include <QCoreApplication>

#include <unistd.h>

namespace glovebox {

namespace {

Task<Result<Message>> engineStatus(EngineCall call)
{
    SandboxManager &sandboxes = *call.sandboxes;
    const Acceleration &acceleration = sandboxes.resources().hypervisor.acceleration();
    co_return Message{{{"pid", QCoreApplication::applicationPid()},
                       {"version", productVersion()},
                       {"account", accountName(geteuid())},
                       {"service", call.engine->isService()},
                       {"halted", sandboxes.isHalted()},
                       {"acceleration", acceleration.name()},
                       {"acceleration_reason", acceleration.reason},
                       {"spares", sandboxes.spares().count()},
                       {"sandboxes", sandboxes.sandboxList().value("sandboxes").toArray().size()},
                       {"approvals", sandboxes.approvalList().value("approvals").toArray().size()}}};
}

Task<Result<Message>> stopEngine(EngineCall call)
{
    co_await call.engine->stop();
    co_return Message();
}

Task<Result<Message>> createSandbox(EngineCall call)
{
    const Admission admission{call.engine->isService(), call.session->isLimited(),
                              call.engine->approvers().devicesWithGroups()};
    GB_CO_LET(const auto sandbox, co_await call.sandboxes->reserve(call.params, admission));
    if (call.cancel.isCancelled()) {
        co_await sandbox->end("removed", "Its start was cancelled.");
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    }
    if (call.params["owned"].toBool())
        call.session->own(sandbox);
    call.method = "sandbox.start";
    call.params = {{"start", call.params.value("start")}};
    co_return co_await call.session->forward(sandbox, call);
}

Task<Result<Message>> forkSandbox(EngineCall call)
{
    GB_CO_LET(const auto parent, call.sandboxes->find(call.text("id")));
    GB_CO_LET(const Message forked, co_await call.session->forward(parent, call));
    GB_CO_LET(const auto fork, call.sandboxes->find(forked.json["id"].toString()));
    call.method = "sandbox.start";
    GB_CO_LET(Message started, co_await call.session->forward(fork, call));
    started.json.remove("warnings");
    co_return started;
}

Task<Result<Message>> sandboxEndpoint(EngineCall call)
{
    GB_CO_LET(const auto sandbox, call.sandboxes->find(call.text("id")));
    GB_CO_LET(const QJsonObject endpoint, call.engine->agentServer().endpointOf(*sandbox));
    co_return Message{endpoint};
}

Task<Result<Message>> setHalted(EngineCall call)
{
    co_await call.sandboxes->setHalted(call.method == "control.halt", call.session->principal());
    co_return Message{call.sandboxes->sandboxList()};
}

} // namespace

EngineMethods engineMethods()
{
    return {{"engine.status", engineStatus}, {"engine.stop", stopEngine},           {"sandbox.create", createSandbox},
            {"sandbox.fork", forkSandbox},   {"sandbox.endpoint", sandboxEndpoint}, {"control.halt", setHalted},
            {"control.release", setHalted}};
}

} // namespace glovebox
