#include "CommandLine.h"

#include "Arguments.h"
#include "OnHost.h"
#include "Output.h"

namespace glovebox {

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

int runCommandLine(const Commands &commands, const std::vector<std::string> &arguments)
{
    const auto parsed = parseArguments(commands, arguments);
    if (const int *status = std::get_if<int>(&parsed))
        return *status;
    const Result<int> status = runChosen(std::get<Chosen>(parsed));
    if (status)
        return *status;
    printError(status.error().message);
    return exitStatusFor(status.error().kind);
}

} // namespace glovebox
