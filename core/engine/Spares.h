#pragma once

#include "engine/SandboxHandle.h"

#include <QTimer>

namespace glovebox {

/// Processes that wait with a paused VM, of the kinds that were asked for lately. None has been a sandbox.
class Spares {
public:
    /// Gives a process with its VM, or null if this is no time for a spare.
    using Maker = std::function<Task<std::shared_ptr<SandboxHandle>>(VmKind, CancelToken)>;

    /// They go after half an hour in which none was asked for.
    explicit Spares(Maker maker);

    /// Null if there is none.
    std::shared_ptr<SandboxHandle> take(const VmKind &kind);

    /// Soon, in the background, makes up `count` spares of this kind and of the other recent ones.
    void restock(const VmKind &kind, int count);

    /// Lets go of a template's images, or of all if the name is empty.
    Task<> drop(QString templateName);

    qsizetype count() const { return m_ready.size(); }

private:
    Task<> fill();
    qsizetype countOf(const VmKind &kind) const;
    std::shared_ptr<SandboxHandle> takeSurplus();

    Maker m_maker;
    /// The latest first.
    QList<VmKind> m_wanted;
    int m_countOfEach = 0;
    QList<std::shared_ptr<SandboxHandle>> m_ready;
    bool m_isFilling = false;
    CancelToken m_stopFilling;
    Notifier m_filled;
    QTimer m_expiry;
};

} // namespace glovebox
