#include "InputReader.h"
#include "NewSandbox.h"
#include "Output.h"
#include "base/Files.h"
#include "base/Json.h"

namespace glovebox {

namespace {

Task<Result<int>> newCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonObject params, newSandboxParams(invocation));
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_LET(const QJsonObject sandbox, co_await createSandbox(engine, params, invocation));
    co_return invocation.conclude(sandbox, sandbox["id"].toString());
}

Task<Result<int>> listCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonArray sandboxes, co_await invocation.listFromEngine("sandbox.list", "sandboxes"));
    const auto row = [](const QJsonObject &sandbox) -> QStringList {
        return {sandbox["id"].toString(),
                sandbox["held"].toInt() > 0           ? "needs approval"
                : sandbox.contains("network_failure") ? "no network"
                                                      : sandbox["state"].toString(),
                sandbox["template"].toString(),
                sandbox["policy"].toString(),
                localTime(sandbox["created"]),
                toStringList(sandbox["labels"]).join(','),
                elided(sandbox["task"].toString(), 50)};
    };
    Table{{"ID", "STATE", "TEMPLATE", "POLICY", "STARTED", "LABELS", "TASK"},
          row,
          "No sandboxes. `glovebox new` makes one."}
        .print(sandboxes, invocation.json);
    co_return ExitDone;
}

Task<Result<int>> screenshotCommand(Invocation invocation)
{
    const QString id = invocation.value("ID");
    const QString file = invocation.value("FILE");
    GB_CO_LET(const Message picture, co_await invocation.callAboutSandbox("sandbox.screenshot"));
    if (file == "-") {
        printBytes(picture.blob);
        co_return ExitDone;
    }
    GB_CO_TRY(writeFile(file, picture.blob));
    if (invocation.json)
        printJson(QJsonObject{{"id", id}, {"file", file}});
    co_return ExitDone;
}

Task<> forwardInput(std::shared_ptr<RpcClient> engine, QJsonObject params, CancelToken ended)
{
    InputReader input;
    for (bool isLast = false; !isLast;) {
        const QByteArray bytes = co_await input.readSome(ended);
        params["close"] = bytes.isEmpty();
        isLast =
            !co_await engine->call("sandbox.exec_input", params, {.blob = bytes, .cancel = ended}) || bytes.isEmpty();
    }
}

Task<Result<int>> execCommand(Invocation invocation)
{
    const QString id = invocation.value("ID");
    if (invocation.trailing.isEmpty())
        co_return badInput("Name the command after --, as in `glovebox exec %1 -- ls -l`.", id);
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", id));
    GuestOutput output(stdout);
    GuestOutput errors(stderr);
    const CancelToken ended;
    const auto onUpdate = [&](const Message &update) {
        if (update.json.contains("stream"))
            (update.json["stream"] == "stderr" ? errors : output).write(update.blob);
        else if (invocation.has("--stdin"))
            detach(forwardInput(engine, {{"id", id}, {"process", update.json["process"]}}, ended));
    };
    const QJsonObject params{{"id", id},
                             {"argv", QJsonArray::fromStringList(invocation.trailing)},
                             {"root", invocation.has("--root")},
                             {"stdin", invocation.has("--stdin")}};
    const auto answer = co_await engine->call("sandbox.exec", params, {.onUpdate = onUpdate});
    ended.cancel();
    co_return answer.map([](const Message &result) { return result.json["exit"].toInt(); });
}

} // namespace

Commands sandboxCommands()
{
    const Option id = Option::sandbox();
    return {
        {"new", "Start a sandbox, and print its id once the desktop takes input", newSandboxOptions(), newCommand},
        {"list", "List the sandboxes", {}, listCommand},
        {"screenshot",
         "Save the screen as a PNG",
         {id, Option::argument("FILE", "Where to; - is standard output")},
         screenshotCommand},
        {.name = "exec",
         .help = "Run a command in the guest: exec ID -- COMMAND...",
         .options = {id, Option::flag("--root", "Run it as the guest's root"),
                     Option::flag("-i,--stdin", "Pass standard input on to it")},
         .run = execCommand,
         .takesTrailing = true},
    };
}

} // namespace glovebox
