// The operator's methods that list or watch something of all sandboxes, from what their processes last reported.

#include "engine/OperatorSession.h"

namespace glovebox {

namespace {

template <auto List>
Task<Result<Message>> listAll(EngineCall call)
{
    co_return Message{(call.sandboxes->*List)()};
}

/// Sends the list now and after each change, merging the changes that a slow client would fall behind on.
template <auto List, auto Changed>
Task<Result<Message>> watchAll(EngineCall call)
{
    // Each sandbox adds changes, and to the size of each update.
    constexpr Milliseconds restPerSandbox = 4ms;
    bool isStale = true;
    const Notifier changed;
    const QObject subscription;
    QObject::connect(call.sandboxes, Changed, &subscription, [&] {
        isStale = true;
        changed.notify();
    });
    while (co_await changed.waitUntil([&] { return isStale; }, noTimeout, call.cancel) && co_await call.drained()) {
        isStale = false;
        call.update((call.sandboxes->*List)());
        co_await sleepFor(restPerSandbox * call.sandboxes->count(), call.cancel);
    }
    co_return Message();
}

} // namespace

EngineMethods listMethods()
{
    using Manager = SandboxManager;
    return {{"sandbox.list", listAll<&Manager::sandboxList>},
            {"sandbox.watch", watchAll<&Manager::sandboxList, &Manager::changed>},
            {"approval.list", listAll<&Manager::approvalList>},
            {"approval.watch", watchAll<&Manager::approvalList, &Manager::approvalsChanged>},
            {"grant.list", listAll<&Manager::grantList>},
            {"grant.watch", watchAll<&Manager::grantList, &Manager::grantsChanged>}};
}

} // namespace glovebox
