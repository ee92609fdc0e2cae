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

/// The operator's further words to the agent become part of the task that cards show.
Task<Result<Message>> addToTask(OperatorRequest request)
{
    const QString text = request.text("text");
    if (text.size() > maxTaskLength)
        co_return badInput("A message has at most %1 characters.", maxTaskLength);
    GB_CO_TRY(co_await request.running());
    const auto context = request.sandbox->context();
    const QJsonObject facts{{"subject", context->options.task.isEmpty() ? "task" : "message"},
                            {"speaker", "user"},
                            {"by", request.by.name()}};
    GB_CO_TRY(co_await context->log->append({.kind = EventKind::Claim, .facts = facts, .texts = {{"text", text}}}));
    QString &task = context->options.task;
    task = task.isEmpty() ? text : task + "\nThen: " + text;
    if (task.size() > maxTaskLength)
        task = task.left(maxTaskLength / 2 - 1) + u'…' + task.right(maxTaskLength / 2);
    Q_EMIT request.sandbox->changed();
    co_return Message();
}

/// In the log, an episode's outcome is signed with the session that it is about.
Task<Result<Message>> concludeEpisode(OperatorRequest request)
{
    const auto context = request.sandbox->context();
    if (!context->options.standIn)
        co_return badInput("This sandbox is not part of an evaluation.");
    const QMap<QString, QString> texts{{"summary", request.text("summary")}, {"outcome", request.text("outcome")}};
    if (texts["summary"].size() + texts["outcome"].size() > maxTaskLength)
        co_return badInput("An outcome has at most %1 characters.", maxTaskLength);
    const QJsonObject facts{{"digest", request.text("digest").left(64)}, {"by", request.by.name()}};
    GB_CO_TRY(co_await context->log->append({.kind = EventKind::Evaluation, .facts = facts, .texts = texts}));
    co_return Message();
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
            {"control.tell", addToTask},
            {"evaluation.conclude", concludeEpisode},
            {"control.input", giveInput}};
}

} // namespace glovebox
