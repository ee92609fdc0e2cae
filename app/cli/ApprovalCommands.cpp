#include "Command.h"
#include "Output.h"
#include "base/Units.h"

namespace glovebox {

namespace {

void printRequest(const QJsonObject &request)
{
    const auto field = [](const QString &name, const QString &untrusted) {
        if (!untrusted.isEmpty())
            printLine("  " + name.leftJustified(9) + visibleText(untrusted));
    };
    printLine(formatted("%1  %2", request["id"].toString(), visibleText(request["summary"].toString())));
    if (request["details"].toObject().isEmpty()) {
        field("Text", request["text"].toString());
    } else {
        for (const QString &line : request["text"].toString().split('\n'))
            field({}, line);
    }
    field("Sandbox", request["sandbox"].toString());
    field("Rule", request["rule"].toString());
    field("Task", request["task"].toString());
    for (const auto &claim : request["claims"].toArray())
        field("Claim", formatted("the agent's %1: %2", claim[u"subject"].toString(), claim[u"text"].toString()));
    field("Expires", "in " + describeDuration(Milliseconds(request["expires_in_ms"].toInteger())));
}

Task<Result<int>> approvalsCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonArray requests, co_await invocation.listFromEngine("approval.list", "approvals"));
    if (requests.isEmpty() && !invocation.json)
        printNote("Nothing waits for approval.");
    for (const auto &request : requests) {
        if (invocation.json)
            printJson(request);
        else
            printRequest(request.toObject());
    }
    co_return ExitDone;
}

template <bool Approve>
Task<Result<int>> decideCommand(Invocation invocation)
{
    const QString id = invocation.value("REQUEST");
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("request", id));
    GB_CO_TRY(co_await engine->call("approval.decide", {{"id", id},
                                                        {"approve", Approve},
                                                        {"note", invocation.value("--note")},
                                                        {"scope", invocation.has("--host-only") ? "host" : ""}}));
    if (invocation.json)
        printJson(QJsonObject{{"id", id}, {"state", Approve ? "approved" : "denied"}});
    co_return ExitDone;
}

} // namespace

Commands approvalCommands()
{
    const Option request = Option::argument("REQUEST", "The request's id, from `glovebox approvals`");
    return {
        {"approvals", "List the requests that wait for a person", {}, approvalsCommand},
        {"approve",
         "Approve a request, once",
         {request, Option::flag("--host-only", "Open only the hosts named, and not their whole sites")},
         decideCommand<true>},
        {"deny",
         "Deny a request",
         {request, Option::value("--note", "TEXT", "A note for the agent")},
         decideCommand<false>},
    };
}

} // namespace glovebox
