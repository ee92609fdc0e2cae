#include "ApprovalWatch.h"
#include "Output.h"
#include "TerminalCard.h"
#include "base/Units.h"
#include "client/SavedGrants.h"

namespace glovebox {

namespace {

Task<Result<int>> approvalsCommand(Invocation invocation)
{
    if (invocation.has("--window"))
        co_return becomeWindow({"--approvals"});
    if (invocation.has("--watch") || invocation.has("--exec"))
        co_return co_await watchApprovals(invocation);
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
    QJsonObject params{{"id", id},
                       {"approve", Approve},
                       {"note", invocation.value("--note")},
                       {"take_over", invocation.has("--take-over")},
                       {"scope", invocation.has("--host-only") ? "host" : ""}};
    if (int(invocation.has("--read-only")) + int(invocation.has("--trust")) + int(invocation.has("--like")) > 1)
        co_return badInput("Choose one of --read-only, --trust and --like.");
    if (invocation.has("--read-only") || invocation.has("--trust"))
        params["access"] = invocation.has("--trust") ? "trust" : "read_only";
    if (invocation.has("--like"))
        params["like"] = true;
    if (invocation.has("--fingerprint")) {
        // An unset variable in a script must not turn the check off.
        if (invocation.value("--fingerprint").isEmpty())
            co_return badInput("--fingerprint is empty. `glovebox approvals --json` has each card's.");
        params["fingerprint"] = invocation.value("--fingerprint");
    }
    if (invocation.has("--for")) {
        GB_CO_LET(const Milliseconds duration, parseDuration(invocation.value("--for")));
        params["grant_ms"] = qint64(std::max(duration, 1ms).count());
    }
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("request", id));
    GB_CO_LET(const Message decided, co_await engine->call("approval.decide", params));
    QJsonObject result = decided.json;
    result["id"] = id;
    result["state"] = Approve ? "approved" : "denied";
    if (invocation.json)
        printJson(result);
    else if (result.contains("grant"))
        printLine(result["grant"].toString());
    co_return ExitDone;
}

Task<Result<int>> grantsCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonArray grants, co_await invocation.listFromEngine("grant.list", "grants"));
    const auto row = [](const QJsonObject &grant) {
        return QStringList{grant["id"].toString(),
                           grant["sandbox"].toString(),
                           grant["rule"].toString(),
                           grant["site"].toString(),
                           describeDuration(Milliseconds(grant["expires_in_ms"].toInteger())),
                           QString::number(grant["uses"].toInteger()),
                           grant["shape"].toString(grant["pack"].toString())};
    };
    Table{{"GRANT", "SANDBOX", "RULE", "SITE", "LEFT", "USES", "ONLY"}, row, "No rule is granted."}.print(
        grants, invocation.json);
    co_return ExitDone;
}

Task<Result<int>> revokeRuleGrantCommand(Invocation invocation)
{
    const QString id = invocation.value("GRANT");
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("grant", id));
    GB_CO_TRY(co_await engine->call("grant.revoke", {{"id", id}}));
    co_return ExitDone;
}

Task<Result<int>> saveGrantCommand(Invocation invocation)
{
    const QString id = invocation.value("GRANT");
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("grant", id));
    GB_CO_TRY(co_await saveGrant(engine, id, invocation.value("FILE")));
    co_return ExitDone;
}

} // namespace

Commands approvalCommands()
{
    const Option request = Option::argument("REQUEST", "The request's id, from `glovebox approvals`");
    const Option grant = Option::argument("GRANT", "The grant's id, from `glovebox grants`");
    const Option fingerprint =
        Option::value("--fingerprint", "HASH", "Only if it is still the card with this fingerprint");
    return {
        {"approvals",
         "List the requests that wait for a person",
         {Option::flag("--watch", "Keep printing requests as they come and end"),
          Option::flag("--window", "Open a small window that can only watch and decide"),
          Option::value("--exec", "COMMAND", "Watch, and run this shell command for each, with its JSON as input")},
         approvalsCommand},
        {"approve",
         "Approve a request, once",
         {request, Option::flag("--host-only", "Open only the hosts named, and not their whole sites"),
          Option::value("--for", "TIME", "Also grant its rule, at its site and in its sandbox, for so long, as in 15m"),
          Option::flag("--read-only", "Open the site, and refuse every change there"),
          Option::flag("--trust", "Allow changes on the site; risky ones, such as paying or deleting, still ask"),
          Option::flag("--like", "Also allow requests like this one here, for a day or --for a time"), fingerprint},
         decideCommand<true>},
        {"deny",
         "Deny a request",
         {request, Option::value("--note", "TEXT", "A note for the agent"),
          Option::flag("--take-over", "Take the desktop over, to do it yourself in the window"), fingerprint},
         decideCommand<false>},
        {.name = "grants",
         .help = "List the rules and the shapes of request that were granted",
         .run = grantsCommand,
         .subcommands = {{"revoke", "End a grant now", {grant}, revokeRuleGrantCommand},
                         {"save",
                          "Add a grant to a policy file",
                          {grant, Option::argument("FILE", "A policy file; a new one gets the sandbox's whole policy")},
                          saveGrantCommand}}},
    };
}

} // namespace glovebox
