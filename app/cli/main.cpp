// glovebox: the commands that scripts call again and again. Loading libraries is most of such a command's time, so
// those that need pictures, SQLite or TLS are left to glovebox-tools.

#include "Arguments.h"
#include "CommandLine.h"
#include "Output.h"
#include "base/Process.h"

#include <QFile>

#include <unistd.h>

using namespace glovebox;

namespace {

/// The general help, and the hint after a misspelt command, need the whole list.
bool needsTools(const Commands &commands, const std::vector<std::string> &arguments)
{
    if (arguments.empty() || arguments.front() == "--version")
        return false;
    return std::ranges::find(commands, commandNameIn(arguments), &Command::name) == commands.end();
}

} // namespace

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): an exception here is a fault, and aborts.
{
    const Commands commands = clientCommands();
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (!needsTools(commands, arguments))
        return runCommandLine(commands, arguments);
    // With the same argv, by which `stop` knows the processes that run in the background.
    execv(QFile::encodeName(installedProgram("glovebox-tools")).constData(), argv);
    printError(systemFailure("Cannot start glovebox-tools, which belongs beside glovebox").value().message);
    return ExitFailed;
}
