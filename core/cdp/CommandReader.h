#pragma once

#include "cdp/CdpMessage.h"

#include <set>

namespace glovebox {

/// With neither, the command only reads, or accompanies input.
struct CommandMeaning {
    /// It is one of the agent's actions: judged, and shown in the timeline.
    std::optional<Action> step;
    /// It is a client's own work, which is logged but not shown. This is its script, and empty if it has none.
    std::optional<QString> bookkeeping;
};

/// Tells what each command of one connection amounts to.
class CommandReader {
public:
    /// Each message of the browser's.
    void follow(const CdpMessage &untrusted);
    Result<CommandMeaning> read(const CdpMessage &command) const;

private:
    bool isForLibrarysWorld(const CdpMessage &command) const;

    /// The script contexts that the client's library has made for itself, by session and number.
    std::set<CdpMessage::Key> m_worlds;
};

} // namespace glovebox
