#include "action/Gestures.h"
#include "api/Engine.h"
#include "api/OperatorSession.h"
#include "base/Json.h"
#include "base/Worker.h"
#include "sandbox/OperatorCommand.h"

namespace glovebox {

Task<Result<>> startWithProgress(OperatorRequest request, std::shared_ptr<Sandbox> sandbox)
{
    const QObject subscription;
    QObject::connect(sandbox.get(), &Sandbox::changed, &subscription, [&] {
        if (const QJsonObject json = sandbox->toJson(); json.contains("step"))
            request.update({{"step", json["step"]}, {"fraction", json["fraction"]}});
    });
    const Result<> running = co_await sandbox->waitUntilRunning(request.cancel);
    if (request.cancel.isCancelled())
        co_await sandbox->end({"removed", "Its start was cancelled."});
    co_return running;
}

namespace {

Task<Result<Message>> createSandbox(OperatorRequest request)
{
    // A large policy takes a while.
    Worker parser;
    GB_CO_LET(const SandboxOptions options,
              co_await parser.run([params = request.params] { return SandboxOptions::fromJson(params); }));
    if (request.cancel.isCancelled())
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    GB_CO_LET(const auto sandbox, request.engine->sandboxes().reserve(options));
    if (request.params["owned"].toBool())
        request.session->own(sandbox);
    if (request.text("start") == "background")
        sandbox->start();
    else if (request.text("start") != "on_demand")
        GB_CO_TRY(co_await startWithProgress(request, sandbox));
    QJsonObject json = sandbox->toJson();
    QStringList warnings = options.policy->warnings() + sandbox->templateWarnings();
    if (const Acceleration &used = request.engine->sandboxes().launcher().hypervisor().acceleration(); used.hasFailed)
        warnings += used.reason;
    json["warnings"] = QJsonArray::fromStringList(warnings);
    co_return Message{json};
}

Task<Result<Message>> listSandboxes(OperatorRequest request)
{
    co_return Message{request.engine->sandboxes().toJson()};
}

Task<Result<Message>> describeSandbox(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, request.sandbox());
    co_return Message{sandbox->toJson()};
}

Task<Result<Message>> removeSandbox(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, request.sandbox());
    if (sandbox->hasLastErrand())
        request.update(
            {{"message",
              "Collecting its downloads. If the policy asks, decide in the window or see `glovebox approvals`."}});
    co_await sandbox->end({"removed", formatted("It was removed by %1.", request.session->operatorName())});
    co_return Message{{{"message", sandbox->ending().message}}};
}

Task<Result<Message>> takeScreenshot(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    GB_CO_LET(const QByteArray png, co_await sandbox->context()->desktop->screenshot());
    co_return Message{{}, png};
}

Task<Result<Message>> actInSandbox(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, request.sandbox());
    GB_CO_LET(const QJsonValue call, parseJson(request.blob));
    GB_CO_LET(const Dialect dialect,
              request.text("dialect").isEmpty() ? dialectOf(call) : dialectNamed(request.text("dialect")));
    const auto onHeld = [&request](const Approval &approval) { request.sayHeld(approval); };
    GB_CO_LET(const TurnResult turn,
              co_await sandbox->act(dialect, call, {.cancel = request.cancel, .onHeld = onHeld}));
    co_return Message{{{"status", turn.outcome.statusName()}, {"message", turn.outcome.textWithWarning()}},
                      toJson(turn.reply)};
}

/// A recorded action takes the same path as an agent's call: nothing of its first verdict comes with it.
Task<Result<Message>> performRecordedAction(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    GB_CO_LET(const QJsonValue gestures, parseJson(request.blob));
    const QSize screen = sandbox->context()->desktop->viewport().screen;
    GB_CO_LET(const Action action, actionFromGestures(gestures.toArray(), {screen, screen}));
    Call call{.dialect = "rerun", .actions = inSeparateSteps(action)};
    if (request.params["confirm"].toBool())
        call.safetyFlag = UntrustedText("In the recorded session, the model asked a person to confirm this.");
    const auto onHeld = [&request](const Approval &approval) { request.sayHeld(approval); };
    const Outcome outcome = co_await sandbox->submit(call, {.cancel = request.cancel, .onHeld = onHeld});
    co_return Message{{{"status", outcome.statusName()}, {"message", outcome.text}}};
}

Task<> sendOutput(OperatorRequest request, QString stream, QByteArray untrusted)
{
    request.update({{"stream", stream}}, untrusted);
    co_await request.drained();
}

Task<Result<Message>> execInSandbox(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    const OperatorCommand command{
        .argv = toStringList(request.params["argv"]),
        .asRoot = request.params["root"].toBool(),
        .withInput = request.params["stdin"].toBool(),
        .cancel = request.cancel,
        .onStarted = [&request](qint64 process) { request.update({{"process", process}}); },
        .onOutput = [&request](const QString &stream,
                               const QByteArray &untrusted) { return sendOutput(request, stream, untrusted); }};
    const Result<int> exitStatus = co_await runOperatorCommand(sandbox->context(), command);
    if (exitStatus)
        co_return Message{{{"exit", *exitStatus}}};
    // If the VM has died, that is the better explanation.
    if (sandbox->state() != Sandbox::State::Running)
        GB_CO_TRY(co_await sandbox->waitUntilRunning(request.cancel));
    co_return Failure(exitStatus.error());
}

Task<Result<Message>> sendExecInput(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    const QJsonObject params{{"process", request.params["process"].toInteger()},
                             {"close", request.params["close"].toBool()}};
    GB_CO_TRY(co_await sandbox->context()->desktop->helper().call("process.write", params,
                                                                  {.blob = request.blob, .cancel = request.cancel}));
    co_return Message();
}

Task<Result<Message>> sandboxEndpoint(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, request.sandbox());
    GB_CO_LET(const QJsonObject endpoint, request.engine->agentRoutes().endpointOf(*sandbox));
    co_return Message{endpoint};
}

Task<Result<Message>> attachMcp(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, request.sandbox());
    request.session->mcp = std::make_shared<McpSession>(sandbox);
    co_return Message();
}

Task<Result<Message>> relayMcpMessage(OperatorRequest request)
{
    if (!request.session->mcp)
        co_return badInput("mcp.attach must come first.");
    const auto message = parseJson(request.blob);
    if (!message)
        co_return Message{{}, toJson(mcp::errorResponse({}, mcp::ParseError, message.error().message))};
    const auto notify = [&request](const QJsonObject &notification) { request.update({}, toJson(notification)); };
    const QJsonValue response =
        co_await request.session->mcp->handle(*message, {.gone = request.cancel, .notify = notify});
    co_return Message{{}, response.isNull() ? QByteArray() : toJson(response)};
}

} // namespace

OperatorMethods sandboxMethods()
{
    return {{"sandbox.create", createSandbox},
            {"sandbox.list", listSandboxes},
            {"sandbox.describe", describeSandbox},
            {"sandbox.remove", removeSandbox},
            {"sandbox.screenshot", takeScreenshot},
            {"sandbox.act", actInSandbox},
            {"sandbox.perform", performRecordedAction},
            {"sandbox.exec", execInSandbox},
            {"sandbox.exec_input", sendExecInput},
            {"sandbox.endpoint", sandboxEndpoint},
            {"mcp.attach", attachMcp},
            {"mcp.message", relayMcpMessage}};
}

} // namespace glovebox
