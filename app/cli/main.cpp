#include "Arguments.h"
#include "Output.h"
#include "network/PacketStack.h"

#include <QFile>

#include <unistd.h>

using namespace glovebox;

namespace {

Commands allCommands()
{
    Commands commands;
    for (const auto group :
         {demoCommands, sandboxCommands, agentCommands, approvalCommands, transferCommands, sessionCommands,
          policyCommands, networkCommands, templateCommands, engineCommands, doctorCommands})
        std::ranges::move(group(), std::back_inserter(commands));
    return commands;
}

Task<Result<int>> openWindow()
{
    if (!hasDisplay())
        co_return failure("There is no display for the window. Try `glovebox demo --headless`, or `glovebox --help`.");
    const QByteArray program = QFile::encodeName(installedProgram("glovebox-gui"));
    execl(program.constData(), program.constData(), nullptr);
    co_return systemFailure("Cannot start " + program);
}

Result<int> runChosen(const Chosen &chosen)
{
    if (!chosen.command)
        return runEventLoop(openWindow);
    if (chosen.command->runAlone)
        return chosen.command->runAlone(chosen.invocation);
    return runEventLoop([&chosen] { return chosen.command->run(chosen.invocation); });
}

} // namespace

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): an exception here is a fault, and aborts.
{
    if (argc == 2 && qstrcmp(argv[1], packetStackCommand) == 0)
        runPacketStack();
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
