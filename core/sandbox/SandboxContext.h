#pragma once

#include "approval/ApprovalQueue.h"
#include "approval/Grants.h"
#include "desktop/Desktop.h"
#include "record/SessionLog.h"
#include "sandbox/Control.h"
#include "sandbox/SandboxOptions.h"
#include "sandbox/writes/InputTrail.h"

namespace glovebox {

class Recorder;
class SandboxNetwork;
class ScreenReader;
class SecretStore;

/// What the gates of one sandbox share: its policy, its log, its desktop and the way to a person.
struct SandboxContext {
    QString id;
    SandboxOptions options;
    ApprovalQueue *approvals = nullptr;
    Grants *grants = nullptr;
    ScreenReader *reader = nullptr;
    std::shared_ptr<Control> control = std::make_shared<Control>();
    /// Null until the sandbox starts.
    std::shared_ptr<SessionLog> log;
    std::shared_ptr<Recorder> recorder;
    /// Null until its VM runs.
    std::shared_ptr<Desktop> desktop;
    /// Null until just before its VM runs.
    std::shared_ptr<SandboxNetwork> network;
    std::shared_ptr<const SecretStore> secrets;
    /// The latest that the agent has said of its task and its reasoning, by subject.
    QMap<QString, UntrustedText> claims;
    InputTrail trail;

    const Policy &policy() const { return *options.policy; }
};

} // namespace glovebox
