#pragma once

#include "action/Call.h"
#include "guest/GuestHelper.h"

namespace glovebox {

// The gestures that the guest's helper carries out, each with its answer put into words for the agent.

Task<Outcome> runGuestTool(GuestHelper *helper, gesture::FocusBrowser focus, CancelToken cancel);
Task<Outcome> runGuestTool(GuestHelper *helper, gesture::Shell shell, CancelToken cancel);
Task<Outcome> runGuestTool(GuestHelper *helper, gesture::RestartShell restart, CancelToken cancel);
Task<Outcome> runGuestTool(GuestHelper *helper, gesture::Edit edit, CancelToken cancel);
Task<Outcome> runGuestTool(GuestHelper *helper, gesture::RunCode run, CancelToken cancel);

} // namespace glovebox
