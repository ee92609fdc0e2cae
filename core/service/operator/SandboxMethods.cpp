#include "action/Gestures.h"
#include "base/Json.h"
#include "sandbox/control/OperatorCommand.h"
#include "service/operator/OperatorRequest.h"

namespace glovebox {

namespace {

/// The second half of sandbox.create and of sandbox.fork. A start that is waited for ends if the call is cancelled.
Task<Result<Message>> startSandbox(OperatorRequest request)
{
    Sandbox *sandbox = request.sandbox;
    if (request.text("start") == "background") {
        sandbox->start();
    } else if (request.text("start") != "on_demand") {
        const QObject subscription;
        QObject::connect(sandbox, &Sandbox::changed, &subscription, [&] {
            if (const QJsonObject json = sandbox->toJson(); json.contains("step"))
                request.update({{"step", json["step"]}, {"fraction", json["fraction"]}});
        });
        const Result<> running = co_await request.running();
        if (request.cancel.isCancelled())
            co_await sandbox->end({"removed", "Its start was cancelled."});
        GB_CO_TRY(running);
    }
    QJsonObject json = sandbox->toJson();
    json["warnings"] = QJsonArray::fromStringList(sandbox->warnings());
    co_return Message{json};
}

Task<Result<Message>> describeSandbox(OperatorRequest request)
{
    co_return Message{request.sandbox->toJson()};
}

Task<Result<Message>> removeSandbox(OperatorRequest request)
{
    if (request.sandbox->hasShutdownHook())
        request.update(
            {{"message",
              "Collecting its downloads. If the policy asks, decide in the window or see `glovebox approvals`."}});
    co_await request.sandbox->end({"removed", formatted("It was removed by %1.", request.by.name())});
    co_return Message{{{"message", request.sandbox->ending().message}}};
}

Task<Result<Message>> takeScreenshot(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const QByteArray png, co_await request.sandbox->context()->desktop->screenshot());
    co_return Message{{}, png};
}

Task<Result<Message>> actInSandbox(OperatorRequest request)
{
    GB_CO_LET(const QJsonValue call, parseJson(request.blob));
    GB_CO_LET(const Dialect dialect,
              request.text("dialect").isEmpty() ? dialectOf(call) : dialectNamed(request.text("dialect")));
    const auto onHeld = [&request](const Approval &approval) { request.sayHeld(approval); };
    GB_CO_LET(const TurnResult turn,
              co_await request.sandbox->act(dialect, call, {.cancel = request.cancel, .onHeld = onHeld}));
    co_return Message{{{"status", turn.outcome.statusName()}, {"message", turn.outcome.textWithWarning()}},
                      toJson(turn.reply)};
}

/// A recorded action takes the same path as an agent's call: nothing of its first verdict comes with it.
Task<Result<Message>> performRecordedAction(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const QJsonValue gestures, parseJson(request.blob));
    const QSize screen = request.sandbox->context()->desktop->viewport().screen;
    GB_CO_LET(const Action action, actionFromGestures(gestures.toArray(), {screen, screen}));
    Call call{.dialect = "rerun", .actions = inSeparateSteps(action)};
    if (request.params["confirm"].toBool())
        call.safetyFlag = UntrustedText("In the recorded session, the model asked a person to confirm this.");
    const auto onHeld = [&request](const Approval &approval) { request.sayHeld(approval); };
    const Outcome outcome = co_await request.sandbox->submit(call, {.cancel = request.cancel, .onHeld = onHeld});
    co_return Message{{{"status", outcome.statusName()}, {"message", outcome.text}}};
}

Task<> sendOutput(OperatorRequest request, QString stream, QByteArray untrusted)
{
    request.update({{"stream", stream}}, untrusted);
    co_await request.drained();
}

Task<Result<Message>> execInSandbox(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    const OperatorCommand command{
        .argv = toStringList(request.params["argv"]),
        .asRoot = request.params["root"].toBool(),
        .withInput = request.params["stdin"].toBool(),
        .cancel = request.cancel,
        .onStarted = [&request](qint64 process) { request.update({{"process", process}}); },
        .onOutput = [&request](const QString &stream,
                               const QByteArray &untrusted) { return sendOutput(request, stream, untrusted); }};
    const Result<int> exitStatus = co_await runOperatorCommand(request.sandbox->context(), command);
    if (exitStatus)
        co_return Message{{{"exit", *exitStatus}}};
    // If the VM has died, that is the better explanation.
    if (request.sandbox->state() != Sandbox::State::Running)
        GB_CO_TRY(co_await request.running());
    co_return Failure(exitStatus.error());
}

Task<Result<Message>> sendExecInput(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    const QJsonObject params{{"process", request.params["process"].toInteger()},
                             {"close", request.params["close"].toBool()}};
    GB_CO_TRY(co_await request.sandbox->context()->desktop->helper().call(
        "process.write", params, {.blob = request.blob, .cancel = request.cancel}));
    co_return Message();
}

Task<Result<Message>> attachMcp(OperatorRequest request)
{
    request.link->mcp = std::make_shared<McpSession>(request.sandbox);
    co_return Message();
}

Task<Result<Message>> relayMcpMessage(OperatorRequest request)
{
    if (!request.link->mcp)
        co_return badInput("mcp.attach must come first.");
    const auto message = parseJson(request.blob);
    if (!message)
        co_return Message{{}, toJson(mcp::errorResponse({}, mcp::ParseError, message.error().message))};
    const auto notify = [&request](const QJsonObject &notification) { request.update({}, toJson(notification)); };
    const QJsonValue response =
        co_await request.link->mcp->handle(*message, {.gone = request.cancel, .notify = notify});
    co_return Message{{}, response.isNull() ? QByteArray() : toJson(response)};
}

} // namespace

OperatorMethods sandboxMethods()
{
    return {{"sandbox.start", startSandbox},   {"sandbox.describe", describeSandbox},
            {"sandbox.remove", removeSandbox}, {"sandbox.screenshot", takeScreenshot},
            {"sandbox.act", actInSandbox},     {"sandbox.perform", performRecordedAction},
            {"sandbox.exec", execInSandbox},   {"sandbox.exec_input", sendExecInput},
            {"mcp.attach", attachMcp},         {"mcp.message", relayMcpMessage}};
}

} // namespace glovebox
