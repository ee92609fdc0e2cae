#include "NewSandbox.h"

#include "Output.h"
#include "base/Clock.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Process.h"
#include "ipc/SandboxOptions.h"
#include "policy/PolicySource.h"

#include <QDir>

namespace glovebox {

std::vector<Option> newSandboxOptions()
{
    return {
        Option::value("--template", "NAME", "The guest image (default: desktop)"),
        Option::value("--policy", "NAME_OR_FILE", "locked, standard (the default), browse, dev, observe, or a file"),
        Option::value("--open", "URL", "A page to show in the browser; its site opens without a question"),
        {Option::Kind::Values, "--allow", "A site to open, with the hosts below it; can be repeated", "SITE"},
        {Option::Kind::Values, "--read-only", "A site to open, on which every change is refused; can be repeated",
         "SITE"},
        {Option::Kind::Values, "--trust", "A site to open, on which only risky changes ask; can be repeated", "SITE"},
        {Option::Kind::Values, "--forward", "Leads this port of the guest's localhost to yours; can be repeated",
         "PORT"},
        {Option::Kind::Values, "--secret", "A stored secret that it may use; can be repeated", "NAME"},
        Option::value("--output", "DIR",
                      "Collect the guest's downloads here, under the policy, before it is destroyed"),
        Option::value("--task", "TEXT", "What the agent is meant to do, for approval cards and the log"),
        {Option::Kind::Values, "--label", "A label for the session; can be repeated", "TEXT"},
        Option::flag("--unattended", "Refuse at once whatever would wait for a person"),
        Option::value("--judge", "COMMAND_OR_URL", "A program or a local service that can hold or deny each action"),
        Option::flag("--keep", "Keep its disk when it ends"),
        Option::value("--screen", "WxH", "The screen's size (default: 1280x800)"),
        Option::value("--picture", "WxH",
                      "The largest picture that the agent gets; its coordinates are scaled to match")};
}

Result<QJsonObject> newSandboxParams(const Invocation &invocation)
{
    QJsonObject params{{"labels", QJsonArray::fromStringList(invocation.given["--label"])}};
    params["keep"] = invocation.has("--keep");
    params["allow"] = QJsonArray::fromStringList(invocation.given["--allow"]);
    params["read_only"] = QJsonArray::fromStringList(invocation.given["--read-only"]);
    params["trust"] = QJsonArray::fromStringList(invocation.given["--trust"]);
    params["forward"] = QJsonArray::fromStringList(invocation.given["--forward"]);
    params["secrets"] = QJsonArray::fromStringList(invocation.given["--secret"]);
    params["unattended"] = invocation.has("--unattended");
    for (const char *name : {"template", "open", "task", "screen", "picture", "judge"}) {
        if (const QString option = QString("--") + name; invocation.has(option))
            params[name] = invocation.value(option);
    }
    if (invocation.has("--policy")) {
        GB_LET(const PolicySource policy, PolicySource::load(invocation.value("--policy")));
        params["policy"] = policy.toJson();
    }
    if (const QString output = invocation.value("--output"); invocation.has("--output")) {
        if (!QDir().mkpath(output) || !QFileInfo(output).isWritable())
            return badInput("Cannot write to the folder %1.", visibleText(output));
    }
    // The engine checks too. Checking here spares starting it for nothing.
    GB_TRY(SandboxOptions::fromJson(params));
    return params;
}

Task<Result<QJsonObject>> createSandbox(std::shared_ptr<RpcClient> engine, QJsonObject params)
{
    auto progress = std::make_unique<ProgressLine>();
    const auto onUpdate = [&progress](const Message &update) { progress->show(update); };
    GB_CO_LET(const Message sandbox, co_await engine->call("sandbox.create", params, {.onUpdate = onUpdate}));
    progress.reset();
    // It goes on to other programs' command lines, and the engine may be another machine's.
    if (const QString id = sandbox.json["id"].toString(); !isPlainName(id))
        co_return failure("The engine gave the sandbox the id %1, which is none.", inQuotes(id));
    for (const QString &warning : toStringList(sandbox.json["warnings"]))
        printNote("Warning: " + warning);
    co_return sandbox.json;
}

Task<Result<QJsonObject>> createSandbox(std::shared_ptr<RpcClient> engine, QJsonObject params, Invocation invocation)
{
    GB_CO_LET(const QJsonObject sandbox, co_await createSandbox(engine, params));
    if (!invocation.has("--output"))
        co_return sandbox;
    const QString id = sandbox["id"].toString();
    // A process of its own: it has to outlive this one, and the engine opens no path that a user names.
    const QString folder = QFileInfo(invocation.value("--output")).absoluteFilePath();
    GB_CO_TRY(startDetached(installedProgram("glovebox"),
                            invocation.hostArguments() + QStringList{"downloads", id, "--at-end", "--output", folder}));
    for (const Milliseconds deadline = uptime() + 30s; uptime() < deadline; co_await sleepFor(20ms)) {
        GB_CO_LET(const Message state, co_await engine->call("sandbox.describe", {{"id", id}}));
        if (state.json["collects_downloads"].toBool())
            co_return sandbox;
    }
    co_return failure("The program that collects the downloads of sandbox %1 did not start.", id);
}

} // namespace glovebox
