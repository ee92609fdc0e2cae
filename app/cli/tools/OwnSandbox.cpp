#include "OwnSandbox.h"

#include "HeldDownloads.h"
#include "Output.h"
#include "TerminalQuestion.h"
#include "WritesCommand.h"

namespace glovebox {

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
