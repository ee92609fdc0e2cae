#include "HelpGroups.h"

namespace glovebox {

const QList<HelpGroup> &helpGroups()
{
    static const QList<HelpGroup> groups{
        {"First steps", {"doctor", "demo", "mcp", "run"}},
        {"Sandboxes", {"new", "list", "rm", "screenshot", "exec", "act", "endpoint", "usage"}},
        {"Deciding and stepping in", {"approvals", "approve", "deny", "grants", "pause", "takeover", "resume", "halt"}},
        {"What happened", {"writes", "sessions", "log", "replay", "search"}},
        {"What is allowed", {"policy", "network", "secret"}},
        {"Files and the clipboard", {"cp", "downloads", "clipboard"}},
        {"Saving and going back", {"checkpoint", "checkpoints", "rewind", "fork", "reset", "keep", "disk", "template"}},
        {"Evidence", {"verify", "key", "redact", "export", "import", "rerun"}},
        {"The engine and the shell", {"status", "serve", "stop", "relay", "completion", "man"}}};
    return groups;
}

} // namespace glovebox
