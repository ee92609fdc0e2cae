// glovebox-tools: every command. `glovebox` becomes this program for those that it lacks.

#include "CommandLine.h"
#include "Tools.h"
#include "confine/Keeper.h"
#include "eval/SiteKeeper.h"

using namespace glovebox;

Commands glovebox::allCommands()
{
    Commands commands;
    for (const auto group :
         {demoCommands, taskCommands, clientCommands, removeCommands, runCommands, sessionCommands, searchCommands,
          evidenceCommands, exchangeCommands, rerunCommands, evalCommands, policyCommands, engineCommands,
          serviceCommands, webCommands, doctorCommands, relayCommands, completionCommands, manPageCommands})
        std::ranges::move(group(), std::back_inserter(commands));
    return commands;
}

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): an exception here is a fault, and aborts.
{
    if (argc > 2 && qstrcmp(argv[1], keeperCommand) == 0)
        runKeeper(argc - 2, argv + 2);
    if (argc > 3 && qstrcmp(argv[1], siteKeeperCommand) == 0)
        runSiteKeeper(argv + 2);
    return runCommandLine(allCommands(), {argv + 1, argv + argc});
}
