#include "Command.h"
#include "InputReader.h"
#include "Output.h"
#include "SessionCommands.h"
#include "action/Fields.h"
#include "api/Http.h"
#include "base/Json.h"
#include "policy/Amendments.h"
#include "sandbox/IntentGate.h"

namespace glovebox {

namespace {

Result<std::shared_ptr<const Policy>> policyNamedIn(const Invocation &invocation)
{
    return PolicySource::load(invocation.value("POLICY")).and_then(Policy::parse);
}

Task<Result<int>> checkPolicyCommand(Invocation invocation)
{
    GB_CO_LET(const auto policy, policyNamedIn(invocation));
    if (invocation.json) {
        printJson(QJsonObject{{"name", policy->name()},
                              {"warnings", QJsonArray::fromStringList(policy->warnings())},
                              {"resolved", policy->resolvedText()}});
        co_return ExitDone;
    }
    for (const QString &warning : policy->warnings())
        printNote("Warning: " + warning);
    printLine(invocation.has("--resolved") ? policy->resolvedText().trimmed() : "The policy is valid.");
    co_return ExitDone;
}

Result<Decision> decideProbe(const Policy &policy, const QByteArray &line)
{
    GB_LET(const QJsonObject probe, parseJsonObject(line));
    const Fields fields(probe);
    if (fields.has("request"))
        return policy.probeRequest(probe["request"].toObject());
    if (fields.has("connect"))
        return policy.probeConnection(probe["connect"].toString());
    if (fields.has("click")) {
        GB_LET(const QString label, fields.text("click"));
        return policy.decide(ClickIntent{label});
    }
    Action action;
    if (fields.has("type")) {
        GB_LET(action, fields.typedText("type").map(actionOf<gesture::Type>));
    } else if (fields.has("key")) {
        GB_LET(const auto chords, fields.text("key").and_then(parseChordSequence));
        for (const Chord &chord : chords)
            action.gestures.emplace_back(gesture::Press{chord});
    } else if (fields.has("command")) {
        GB_LET(const QString command, fields.text("command"));
        action = actionOf(gesture::Shell{UntrustedText(command)});
    } else {
        return badInput("A probe needs one of connect, request, click, type, key and command.");
    }
    return judge(policy, action, {});
}

Task<Result<int>> testPolicyCommand(Invocation invocation)
{
    GB_CO_LET(const auto policy, policyNamedIn(invocation));
    InputReader input;
    int status = ExitDone;
    for (int number = 1;; ++number) {
        const auto line = co_await input.readLine(largestAgentRequest);
        if (line && !*line)
            co_return status;
        if (line && (*line)->trimmed().isEmpty())
            continue;
        // An unreadable probe still gets its line, so that answers and probes stay in step.
        const auto decision = line ? decideProbe(*policy, **line) : Failure(line.error());
        if (decision) {
            printJson(QJsonObject{
                {"verdict", verdictName(decision->verdict)}, {"rule", decision->rule}, {"reason", decision->reason}});
        } else {
            printJson(QJsonObject{{"verdict", "deny"}, {"rule", ""}, {"error", decision.error().message}});
            printError(formatted("Line %1: %2", number, decision.error().message));
            status = ExitBadInput;
        }
    }
}

Task<Result<int>> reloadPolicyCommand(Invocation invocation)
{
    GB_CO_LET(const PolicySource source, PolicySource::load(invocation.value("POLICY")));
    const QString id = invocation.value("ID");
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", id));
    GB_CO_LET(const Message reply, co_await engine->call("policy.reload", {{"id", id}, {"policy", source.toJson()}}));
    for (const QString &warning : toStringList(reply.json["warnings"]))
        printNote("Warning: " + warning);
    co_return ExitDone;
}

Task<Result<int>> draftPolicyCommand(Invocation invocation)
{
    GB_CO_LET(SessionReader reader, openSessionNamedIn(invocation));
    QString latestPolicy;
    QList<NetworkUse> uses;
    GB_CO_TRY(reader.forEachEvent([&](const Event &event) {
        latestPolicy = event.texts.value("policy_text", latestPolicy);
        if (const auto use = event.kind == "network" ? NetworkUse::fromEvent(event.toJson()) : std::nullopt)
            uses += *use;
    }));
    GB_CO_LET(const auto policy, Policy::parse(PolicySource::fromText("the session's policy", latestPolicy.toUtf8())));
    const QString draft = draftPolicy(*policy, uses);
    if (invocation.json)
        printJson(QJsonObject{{"policy", draft}});
    else
        printLine(draft.trimmed());
    co_return ExitDone;
}

} // namespace

Commands policyCommands()
{
    const Option policy = Option::argument("POLICY", "A built-in policy's name, or a file");
    return {
        {.name = "policy",
         .help = "Check, try, reload and draft policies",
         .subcommands = {
             {"check",
              "Report a policy's errors",
              {policy, Option::flag("--resolved", "Print it with all that it extends")},
              checkPolicyCommand},
             {"test", "Judge probes: one JSON object a line in, one verdict a line out", {policy}, testPolicyCommand},
             {"reload",
              "Apply a policy to a running sandbox and its open connections",
              {Option::argument("ID", "The sandbox's id"), policy},
              reloadPolicyCommand},
             {"draft",
              "Print the narrowest network policy that a session needed",
              {Option::argument("SESSION", "A session's id, or a session file")},
              draftPolicyCommand},
         }}};
}

} // namespace glovebox
