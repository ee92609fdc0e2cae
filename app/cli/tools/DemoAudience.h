#pragma once

#include "client/EngineConnection.h"

namespace glovebox {

/// Who can answer the demo's requests.
struct Audience {
    bool hasWindow = false;
    bool hasTerminal = false;
    /// Whether the window is one in which a person has just asked for the demo.
    bool waitsForWindow = false;
};

/// The operator's side: puts each of the sandbox's requests to the audience, until `over` is cancelled.
/// The scripted agent has no way to approve anything.
Task<> superviseDemo(std::shared_ptr<RpcClient> engine, QString sandbox, Audience audience, CancelToken over);

} // namespace glovebox
