#pragma once

#include "ipc/SandboxOptions.h"
#include "launch/Vm.h"

namespace glovebox {

/// Gives this process unused VMs by the quickest way open: its spare, else a clone of a saved start, else a boot.
class Launcher {
public:
    /// `engine` outlives the launcher.
    explicit Launcher(EngineClient *engine) : m_engine(engine) {}

    struct Launched {
        std::shared_ptr<Vm> vm;
        /// "spare", "memory", "boot" or "checkpoint".
        QString source;
    };

    /// Has the engine build the image if need be.
    Task<Result<VmShape>> shapeOf(VmKind kind, ProgressHandler onProgress, CancelToken cancel);
    /// Waits until the host has memory for the sandbox, which then keeps its share.
    Task<Result<>> admit(qint64 memory, ProgressHandler onProgress, CancelToken cancel);
    /// The guest trusts this installation's authority. A spare has a name already, and does not get `name`.
    Task<Result<Launched>> launch(VmShape shape, QString name, ProgressHandler onProgress, CancelToken cancel);

    /// How this launcher's own starts fell back, for the person who asked for them. Later sandboxes are not told again.
    const QStringList &notices() const { return m_notices; }

    /// Makes a paused VM for a sandbox that is yet to come.
    Task<Result<>> prepareSpare(VmKind kind, CancelToken cancel);

private:
    Task<Result<Launched>> startAnew(VmShape shape, QString name, ProgressHandler onProgress, CancelToken cancel);
    Task<Vm::Started> clone(VmShape shape, QString name, ProgressHandler onProgress, CancelToken cancel);
    Task<Vm::Started> withTrust(Vm::Started started, CancelToken cancel);
    QString formatOf(const VmShape &shape) const { return stateFormat(shape.spec({}), m_engine->acceleration()); }

    EngineClient *m_engine;
    std::shared_ptr<Vm> m_spare;
    QStringList m_notices;
};

} // namespace glovebox
