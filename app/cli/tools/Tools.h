#pragma once

#include "Command.h"

namespace glovebox {

// The commands of glovebox-tools, which need pictures, SQLite or TLS.
Commands completionCommands();
Commands demoCommands();
Commands doctorCommands();
Commands engineCommands();
Commands evalCommands();
Commands evidenceCommands();
Commands exchangeCommands();
Commands manPageCommands();
Commands policyCommands();
Commands relayCommands();
Commands removeCommands();
Commands rerunCommands();
Commands runCommands();
Commands searchCommands();
Commands serviceCommands();
Commands sessionCommands();
Commands taskCommands();
Commands webCommands();
Command policyReplayCommand();
Command redactCommand();
Command searchIndexCommand();

/// These and the client's, in the order of the manual page.
Commands allCommands();

} // namespace glovebox
