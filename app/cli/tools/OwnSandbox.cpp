#include "OwnSandbox.h"

#include "HeldDownloads.h"
#include "NewSandbox.h"
#include "Output.h"
#include "TerminalQuestion.h"
#include "WritesCommand.h"

namespace glovebox {

Option givenSandboxOption()
{
    return Option::value("--sandbox", "ID", "Work in this sandbox, and leave it running");
}

Result<QJsonObject> ownSandboxParams(const Invocation &invocation)
{
    for (const Option &option : newSandboxOptions()) {
        if (invocation.has("--sandbox") && invocation.has(option.names))
            return badInput("%1 is for a new sandbox, so it does not go with --sandbox.", option.names);
    }
    if (invocation.has("--sandbox"))
        return QJsonObject();
    GB_LET(QJsonObject params, newSandboxParams(invocation));
    params["owned"] = true;
    return params;
}

Task<Result<TakenSandbox>> takeSandbox(Invocation invocation, QJsonObject params)
{
    if (!params.isEmpty()) {
        GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
        GB_CO_LET(const QJsonObject made, co_await createSandbox(engine, params, invocation));
        co_return TakenSandbox{engine, made};
    }
    const QString id = invocation.value("--sandbox");
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", id));
    GB_CO_LET(const Message described, co_await engine->call("sandbox.describe", {{"id", id}}));
    co_return TakenSandbox{engine, {{"id", id}, {"task", described.json["task"]}}};
}

Task<> removeOwnSandbox(std::shared_ptr<RpcClient> engine, Invocation invocation, QString id)
{
    {
        TerminalQuestion question(engine);
        const auto onUpdate = [&](const Message &update) {
            if (!question.askAboutDownloadsOf(id))
                printNote(update.json["message"].toString());
        };
        std::ignore = co_await engine->call("sandbox.remove", {{"id", id}}, {.onUpdate = onUpdate});
    }
    if (!invocation.json && HeldDownloads(invocation.home, id).exists())
        printNote(formatted("Downloads that are missing from --output are held: see `glovebox downloads %1`.", id));
    if (!invocation.json)
        co_await noteWritesOf(invocation, id);
}

} // namespace glovebox
