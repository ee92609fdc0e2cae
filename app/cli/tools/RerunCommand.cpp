#include "NewSandbox.h"
#include "Output.h"
#include "Rerun.h"
#include "SessionCommands.h"
#include "Tools.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "image/Template.h"
#include "ipc/SandboxOptions.h"
#include "record/RecordSettings.h"
#include "record/Sealing.h"
#include "record/Verification.h"

#include <QDir>

namespace glovebox {

namespace {

Result<RerunOptions> rerunOptionsIn(const Invocation &invocation)
{
    RerunOptions options{.stopsAtDifference = invocation.has("--stop"),
                         .withOperatorCommands = invocation.has("--exec"),
                         .pictureFolder = invocation.value("--save"),
                         .json = invocation.json};
    if (invocation.has("--wait")) {
        GB_LET(options.timeout, parseDuration(invocation.value("--wait")));
    }
    for (const QString &text : invocation.given["--ignore"]) {
        GB_LET(options.ignored.emplace_back(), parseRectangle("--ignore", text));
    }
    if (const QString &folder = options.pictureFolder;
        !folder.isEmpty() && (!QDir().mkpath(folder) || !QFileInfo(folder).isWritable()))
        return badInput("Cannot write to the folder %1.", visibleText(folder));
    return options;
}

/// Our key also signs what we convert or redact, which may be anyone's.
Result<bool> wasRecordedHere(const Invocation &invocation, SessionTimeline &timeline)
{
    GB_LET(const Verification verification, verifySession(timeline.reader().path()));
    if (verification.state == Verification::State::Altered)
        printNote("Warning: the session was altered after it was signed.");
    GB_LET(const QString signer, nameOfSigner(invocation.home, verification.head.signer));
    return verification.isSound() && signer == "this installation" && verification.importedFrom.isEmpty() &&
           verification.redactions.isEmpty();
}

/// A policy can lead a name to a port of this machine, so someone else's is used only on request.
Result<> chooseRerunPolicy(const Invocation &invocation, const SessionTimeline &timeline, bool isOurs,
                           QJsonObject &params)
{
    const bool isAsked = invocation.has("--recorded-policy");
    if (invocation.has("--policy"))
        return isAsked ? badInput("Give either --policy or --recorded-policy.") : Result<>();
    const QString text = timeline.started().texts.value("policy_text");
    if (text.isEmpty() && isAsked)
        return badInput("The session has no policy.");
    if (text.isEmpty() || (!isAsked && !isOurs)) {
        printNote(text.isEmpty() ? "Using the standard policy."
                                 : "Using the standard policy, since this installation cannot vouch for the session's. "
                                   "To use that one, read it in `glovebox log --json` and add --recorded-policy.");
        return {};
    }
    printNote("Using the policy that the session started with.");
    params["policy"] = PolicySource::fromSession(text).toJson();
    return {};
}

Result<QJsonObject> rerunSandboxParams(Invocation invocation, const SessionTimeline &timeline, bool isOurs)
{
    const auto unlessGiven = [&invocation](const QString &option, const QString &value) {
        if (!invocation.has(option))
            invocation.given[option] = QStringList{value};
    };
    // The task is shown on approval cards as the operator's word, so the session's own does not carry over.
    unlessGiven("--task", "Rerun of " + QFileInfo(invocation.value("SESSION")).fileName());
    unlessGiven("--label", "rerun");
    for (const TimelineEntry &entry : timeline.entries()) {
        if (isOurs && entry.is(EventKind::SandboxReady) && !invocation.has("--secret"))
            invocation.given["--secret"] = toStringList(entry.opening.facts["secrets"]);
    }
    if (const QString name = timeline.started().facts["template"].toString(); isPlainName(name)) {
        // Else the session's maker would choose which of the user's logins its actions get.
        if (!isOurs && !invocation.has("--template") && !builtInTemplateNames(invocation.home).contains(name)) {
            return badInput("The session names the template %1, which is not built in, and this installation cannot "
                            "vouch for the session. Choose a template with --template.",
                            name);
        }
        unlessGiven("--template", name);
    }
    if (timeline.knowsScreen())
        unlessGiven("--screen", describeDimensions(timeline.viewport().screen));
    GB_LET(QJsonObject params, newSandboxParams(invocation));
    GB_TRY(chooseRerunPolicy(invocation, timeline, isOurs, params));
    GB_TRY(SandboxOptions::fromJson(params));
    params["owned"] = true;
    return params;
}

Task<Result<int>> rerunCommand(Invocation invocation)
{
    GB_CO_LET(RerunOptions options, rerunOptionsIn(invocation));
    GB_CO_LET(SessionTimeline timeline, openSessionNamedIn(invocation).and_then(SessionTimeline::read));
    GB_CO_LET(const bool isOurs, wasRecordedHere(invocation, timeline));
    // Anyone can copy a sealed password into a session of their own, which types it somewhere else.
    if (isOurs) {
        GB_CO_LET(options.keys, keysForSession(timeline.reader().path(), Vault::of(invocation.home), Prompt::IfLocked));
    }
    const std::vector<RerunStep> steps = planRerun(timeline, options.withOperatorCommands, options.keys);
    if (std::ranges::none_of(steps, &QString::isEmpty, &RerunStep::skipped))
        co_return badInput("The session has no action that can be run again.%1",
                           steps.empty() ? "" : " The first: " + steps[0].skipped);
    GB_CO_LET(const QJsonObject params, rerunSandboxParams(invocation, timeline, isOurs));

    if (const QString parent = timeline.started().facts["parent"].toString(); !parent.isEmpty())
        printNote(formatted("Warning: the session is a fork of %1, and the rerun starts from a fresh desktop.",
                            inQuotes(parent)));
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_LET(const QJsonObject sandbox, co_await createSandbox(engine, params, invocation));
    const QString id = sandbox["id"].toString();
    Rerun rerun(engine, id, &timeline, options);
    const Result<int> status = co_await rerun.run();
    std::ignore = co_await engine->call("sandbox.remove", {{"id", id}});
    co_return status;
}

} // namespace

Commands rerunCommands()
{
    std::vector<Option> options{
        Option::session(),
        Option::flag("--stop", "Stop at the first difference"),
        Option::value("--wait", "DURATION", "How long the screen may take to match after each step (default: 20s)"),
        {Option::Kind::Values, "--ignore", "A part of the screen that may differ; can be repeated", "X,Y,W,H"},
        Option::value("--save", "DIR", "Save both screens of the first difference here, with its places marked"),
        Option::flag("--exec", "Also run the operator's recorded commands, which no rule judges"),
        Option::flag("--recorded-policy", "Use the session's own policy, even if someone else wrote it")};
    for (Option option : newSandboxOptions()) {
        if (option.names == "--template" || option.names == "--screen")
            option.help = option.help.section(" (default", 0, 0) + " (default: the session's)";
        else if (option.names == "--policy")
            option.help = "A built-in policy or a file (default: the session's if it was recorded here, else standard)";
        else if (option.names == "--secret")
            option.help += " (default: the session's if it was recorded here)";
        options.push_back(option);
    }
    return {{"rerun", "Perform a session's actions in a fresh sandbox, and report where the screen first differs",
             options, rerunCommand}};
}

} // namespace glovebox
