#include "InputReader.h"
#include "Output.h"
#include "SessionCommands.h"
#include "Tools.h"
#include "action/Fields.h"
#include "base/Json.h"
#include "http/AgentExchange.h"
#include "policy/Amendments.h"
#include "policy/Probes.h"
#include "policy/actions/ActionEvaluation.h"
#include "policy/actions/ActionIntents.h"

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

/// Typing also presses keys, and a key may also type.
Result<std::vector<Intent>> keyboardIntentsIn(const QJsonObject &probe)
{
    const Fields fields(probe);
    Action action;
    if (fields.has("type")) {
        GB_LET(action, fields.typedText("type").map(actionOf<gesture::Type>));
    } else {
        GB_LET(const auto chords, fields.text("key").and_then(parseChordSequence));
        for (const Chord &chord : chords)
            action.gestures.emplace_back(gesture::Press{chord});
    }
    TypingState typing;
    if (fields.has("before")) {
        GB_LET(typing.line, fields.text("before"));
    }
    return intentsOf(action, typing);
}

Result<Decision> decideProbeLine(const Policy &policy, const QByteArray &line)
{
    GB_LET(const QJsonObject probe, parseJsonObject(line));
    GB_LET(const QString kind, probeKind(probe));
    const bool usesKeyboard = kind == "type" || kind == "key";
    if (const QString tool = usesKeyboard ? "computer" : "bash";
        (usesKeyboard || kind == "command") && !policy.offersTool(tool))
        return evaluateAction(policy, {tool}).decision;
    if (!usesKeyboard || probe.contains("spellings"))
        return decideProbe(policy, probe);
    GB_LET(const QString site, probeSite(probe));
    GB_LET(const auto intents, keyboardIntentsIn(probe));
    return evaluateAction(policy, {.intents = intents, .site = site}).decision;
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
        const auto decision = line ? decideProbeLine(*policy, **line) : Failure(line.error());
        if (decision) {
            QJsonObject answer{
                {"verdict", verdictName(decision->verdict)}, {"rule", decision->rule}, {"reason", decision->reason}};
            const Demand demand = policy->settings().demand.joinedWith(decision->demand);
            if (decision->verdict == Verdict::Ask && !demand.isEmpty())
                answer["needs"] = demand.describe();
            printJson(answer);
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
    GB_CO_LET(const Message reply,
              co_await invocation.callAboutSandbox("policy.reload", {{"policy", source.toJson()}}));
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
        if (const auto use = event.kind == EventKind::Network ? NetworkUse::fromEvent(event.toJson()) : std::nullopt)
            uses += *use;
    }));
    GB_CO_LET(const auto policy, Policy::parse(PolicySource::fromSession(latestPolicy)));
    const QString draft = draftPolicy(*policy, uses);
    co_return invocation.conclude({{"policy", draft}}, draft.trimmed());
}

} // namespace

Commands policyCommands()
{
    const Option policy = Option::argument("POLICY", "A built-in policy's name, or a file");
    return {
        {.name = "policy",
         .help = "Check, try, reload, draft and replay policies",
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
              {Option::session()},
              draftPolicyCommand},
             policyReplayCommand(),
         }}};
}

} // namespace glovebox
