#include "sandbox/control/OperatorCommand.h"

#include "base/Json.h"
#include "base/Units.h"

#include <algorithm>

namespace glovebox {

namespace {

Task<Result<int>> relayProcess(GuestHelper *helper, OperatorCommand command, QByteArray *transcript)
{
    constexpr qsizetype maxTranscriptLength = 64 * KiB;
    const QJsonObject start{
        {"argv", QJsonArray::fromStringList(command.argv)}, {"root", command.asRoot}, {"stdin", command.withInput}};
    GB_CO_LET(const Message started, co_await helper->call("process.start", start, {.timeout = 60s}));
    const QJsonObject process{{"process", started.json["process"].toInteger()}};
    command.onStarted(process["process"].toInteger());
    while (true) {
        const auto next = co_await helper->call("process.read", process, {.cancel = command.cancel});
        if (!next) {
            std::ignore = co_await helper->call("process.kill", process, {.timeout = 5s});
            co_return Failure(next.error());
        }
        if (next->json.contains("exit"))
            co_return std::clamp(next->json["exit"].toInt(255), 0, 255);
        *transcript += next->blob.left(maxTranscriptLength - transcript->size());
        co_await command.onOutput(next->json["stream"] == "stderr" ? "stderr" : "stdout", next->blob);
    }
}

} // namespace

Task<Result<int>> runOperatorCommand(std::shared_ptr<SandboxContext> context, OperatorCommand command)
{
    constexpr qint64 maxCommandLineLength = 960 * KiB;
    if (command.argv.isEmpty())
        co_return badInput("No command was given.");
    if (toJson(QJsonArray::fromStringList(command.argv)).size() > maxCommandLineLength)
        co_return badInput("The command is longer than the limit of %1.", describeSize(maxCommandLineLength));
    GB_CO_LET(const qint64 seq, co_await context->log->append({.kind = EventKind::Exec,
                                                               .facts = {{"root", command.asRoot}},
                                                               .texts = {{"command", shellLine(command.argv)}}}));
    const Milliseconds start = uptime();
    QByteArray transcript;
    context->trail.begin({.seq = seq,
                          .words = "The operator's command " + inQuotes(shellLine(command.argv)),
                          .submits = true,
                          .isCommand = true});
    const Result<int> exitStatus = co_await relayProcess(&context->desktop->helper(), command, &transcript);
    context->trail.end();

    QJsonObject facts{{"status", exitStatus ? "done" : Outcome::of(exitStatus.error()).statusName()},
                      {"ms", qint64((uptime() - start).count())}};
    if (exitStatus)
        facts["exit"] = *exitStatus;
    const QString text = QString::fromUtf8(transcript) + (exitStatus ? QString() : exitStatus.error().message);
    const auto recorded = co_await context->log->append(
        {.kind = EventKind::Result, .facts = facts, .texts = {{"text", text}}, .action = seq});
    co_return recorded || !exitStatus ? exitStatus : Failure(recorded.error());
}

} // namespace glovebox
