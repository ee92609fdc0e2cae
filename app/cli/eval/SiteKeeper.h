#pragma once

namespace glovebox {

/// `glovebox-tools --site-keeper LISTENER COMMAND...` runs in a site's jail, which has a network of its own. It starts
/// the command, prints a line once that listens, and leads each connection of the descriptor LISTENER to it. At the end
/// of standard input it stops the command.
inline constexpr auto siteKeeperCommand = "--site-keeper";

/// `arguments` follow siteKeeperCommand.
[[noreturn]] void runSiteKeeper(char **arguments);

} // namespace glovebox
