#pragma once

#include "Command.h"
#include "confine/View.h"

namespace glovebox {

/// The command of `glovebox run`, with this process's streams, terminal and signals.
struct ChildCommand {
    Invocation invocation;
    /// `url`, `mcp_url`, `cdp_url`, `token` and `sandbox`.
    QJsonObject endpoint;
    /// What confines it, if anything does.
    std::optional<View> view;
};

/// The exit status, as a shell gives it.
Task<int> runChild(ChildCommand command);

} // namespace glovebox
