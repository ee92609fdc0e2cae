#include "Output.h"
#include "TerminalQuestion.h"
#include "Tools.h"
#include "WritesCommand.h"

namespace glovebox {

namespace {

Task<Result<int>> removeCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", invocation.value("ID")));
    int status = ExitDone;
    for (const QString &id : invocation.given.value("ID")) {
        bool collects = false;
        TerminalQuestion question(engine);
        const auto onUpdate = [&](const Message &update) {
            collects = true;
            if (!question.askAboutDownloadsOf(id))
                printNote(update.json["message"].toString());
        };
        if (const auto removed = co_await engine->call("sandbox.remove", {{"id", id}}, {.onUpdate = onUpdate});
            !removed) {
            printError(removed.error().message);
            status = exitStatusFor(removed.error().kind);
        } else if (invocation.json) {
            printJson(QJsonObject{{"id", id}, {"state", "ended"}, {"message", removed->json["message"]}});
        } else {
            if (collects)
                printNote(removed->json["message"].toString());
            if (invocation.given.value("ID").size() > 1)
                printNote(formatted("Sandbox %1:", id));
            co_await noteWritesOf(invocation, id);
        }
    }
    co_return status;
}

} // namespace

Commands removeCommands()
{
    return {{"rm",
             "Destroy sandboxes, and list what they changed; their logs stay",
             {{Option::Kind::Arguments, "ID", "The sandboxes"}},
             removeCommand}};
}

} // namespace glovebox
