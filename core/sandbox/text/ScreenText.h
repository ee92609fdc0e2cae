#pragma once

#include "elements/References.h"
#include "sandbox/SandboxContext.h"

namespace glovebox {

/// The read_screen tool of one sandbox, and the references that it has given out.
class ScreenText {
public:
    /// The context outlives it and its tasks.
    explicit ScreenText(SandboxContext *context) : m_context(context) {}

    Task<Outcome> read(gesture::ReadScreen request, CancelToken cancel);
    /// An action that has a reference, as if the agent had given the point where its element now is.
    Task<Result<Action>> aim(Action action, CancelToken cancel);
    /// After a rewind, the guest may give its ids out again.
    void startOver() { m_references.forgetAll(); }

private:
    Task<Result<QPoint>> locate(int reference, CancelToken cancel);

    SandboxContext *m_context;
    References m_references;
};

} // namespace glovebox
