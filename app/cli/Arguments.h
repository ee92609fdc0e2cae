#pragma once

#include "Command.h"

#include <variant>

namespace glovebox {

struct Chosen {
    /// Null if no command was named.
    const Command *command = nullptr;
    Invocation invocation;
    /// Its name, as in {"template", "list"}.
    QStringList words;
    /// Only the window takes more than one.
    QStringList hosts;
};

/// The first word that is no option; empty if there is none.
QString commandNameIn(const std::vector<std::string> &arguments);

/// The command to run, or the exit status after help, the version or a usage error has been printed.
std::variant<Chosen, int> parseArguments(const Commands &commands, std::vector<std::string> arguments);

} // namespace glovebox
