#pragma once

#include "sandbox/actions/ActionPipeline.h"

#include <QTimer>

namespace glovebox {

/// A sandbox's time limits. None of them runs while a person is being waited for.
class TimeLimits : public QObject {
    Q_OBJECT

public:
    /// All three outlive it.
    TimeLimits(const SandboxContext *context, CallQueue *calls, const ActionPipeline *pipeline);

    void start();
    void stop() { m_ticker.stop(); }

Q_SIGNALS:
    void ranOut(const QString &reason, const QString &message);
    /// An agent on REST or the command line has no connection whose end would tell us that it left.
    void inputAbandoned();

private:
    void tick();

    const SandboxContext *m_context;
    CallQueue *m_calls;
    const ActionPipeline *m_pipeline;
    QTimer m_ticker;
    Milliseconds m_lastTick{0};
    Milliseconds m_lived{0};
    Milliseconds m_idle{0};
    /// How many changes the agent had made when it began to wait for a person; empty while it does not.
    std::optional<qint64> m_changesWhenHeld;
};

} // namespace glovebox
