#include "Arguments.h"
#include "OnHost.h"
#include "Output.h"
#include "confine/Keeper.h"

using namespace glovebox;

namespace {

Task<Result<int>> openWindow(QStringList hosts)
{
    if (!hasDisplay())
        co_return failure("There is no display for the window. Try `glovebox demo --headless`, or `glovebox --help`.");
    for (QString &host : hosts)
        host.prepend("--host=");
    co_return becomeWindow(hosts);
}

Result<int> runChosen(const Chosen &chosen)
{
    if (!chosen.command)
        return runEventLoop([&chosen] { return openWindow(chosen.hosts); });
    if (!chosen.invocation.host.isEmpty())
        return runEventLoop([&chosen] { return runWithHost(chosen); });
    if (chosen.command->runAlone)
        return chosen.command->runAlone(chosen.invocation);
    return runEventLoop([&chosen] { return chosen.command->run(chosen.invocation); });
}

} // namespace

Commands glovebox::allCommands()
{
    Commands commands;
    for (const auto group :
         {demoCommands,    sandboxCommands,    checkpointCommands, runCommands,      agentCommands,    approvalCommands,
          controlCommands, transferCommands,   sessionCommands,    searchCommands,   evidenceCommands, exchangeCommands,
          rerunCommands,   policyCommands,     networkCommands,    templateCommands, engineCommands,   doctorCommands,
          relayCommands,   completionCommands, manPageCommands})
        std::ranges::move(group(), std::back_inserter(commands));
    return commands;
}

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): an exception here is a fault, and aborts.
{
    if (argc > 2 && qstrcmp(argv[1], keeperCommand) == 0)
        runKeeper(argc - 2, argv + 2);
    const Commands commands = allCommands();
    const auto parsed = parseArguments(commands, {argv + 1, argv + argc});
    if (const int *status = std::get_if<int>(&parsed))
        return *status;
    const Result<int> status = runChosen(std::get<Chosen>(parsed));
    if (status)
        return *status;
    printError(status.error().message);
    return exitStatusFor(status.error().kind);
}
