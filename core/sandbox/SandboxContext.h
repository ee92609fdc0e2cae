#pragma once

#include "approval/ApprovalQueue.h"
#include "approval/Grants.h"
#include "desktop/Desktop.h"
#include "gateway/origins/OriginTracker.h"
#include "ipc/SandboxOptions.h"
#include "record/SessionLog.h"
#include "sandbox/control/ControlState.h"
#include "sandbox/network/InputTrail.h"
#include "secrets/Secret.h"

namespace glovebox {

class Recorder;
class SandboxNetwork;
class ScreenReader;

/// What the pipelines of one sandbox share: its policy, its log, its desktop and the way to a person.
struct SandboxContext {
    QString id;
    SandboxOptions options;
    ScreenReader *reader = nullptr;
    /// As they are now. Those that it was not given have no values.
    std::function<QList<Secret>()> secrets;
    std::shared_ptr<ApprovalQueue> approvals = std::make_shared<ApprovalQueue>();
    std::shared_ptr<Grants> grants = std::make_shared<Grants>();
    std::shared_ptr<ControlState> control = std::make_shared<ControlState>();
    /// Null until the sandbox starts.
    std::shared_ptr<SessionLog> log;
    std::shared_ptr<Recorder> recorder;
    /// Null until its VM runs.
    std::shared_ptr<Desktop> desktop;
    /// Cancelled, and replaced, when the desktop goes on with another VM.
    CancelToken vmGone;
    /// Null until just before its VM runs.
    std::shared_ptr<SandboxNetwork> network;
    /// The latest that the agent has said of its task and its reasoning, by subject.
    QMap<QString, UntrustedText> claims;
    /// How often it has said that its task has ended.
    int outcomes = 0;
    InputTrail trail;
    std::shared_ptr<OriginTracker> origins = std::make_shared<OriginTracker>();

    const Policy &policy() const { return *options.policy; }
};

} // namespace glovebox
