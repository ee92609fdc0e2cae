#pragma once

#include "gateway/Gateway.h"
#include "http/OwnAddresses.h"
#include "image/KeptDisks.h"
#include "launch/Launcher.h"
#include "launch/Usage.h"
#include "sandbox/lifecycle/Checkpoint.h"

#include <QTimer>

namespace glovebox {

struct NetworkConfig;

/// The VM of one sandbox, and those that replace it: it gives the context its desktop and its network, which then stay.
class SandboxVm : public QObject {
    Q_OBJECT

public:
    /// The engine and the launcher outlive it, and its owner keeps it alive while a task of it runs.
    SandboxVm(std::shared_ptr<SandboxContext> context, EngineClient *engine, Launcher *launcher,
              std::shared_ptr<const OwnAddresses> ownAddresses);

    /// Before start().
    void setOrigin(ForkOrigin origin) { m_origin = std::move(origin); }
    const ForkOrigin &origin() const { return m_origin; }

    /// Records sandbox.ready.
    Task<Result<>> start(ProgressHandler onProgress, CancelToken cancel);
    /// Returns a sentence on what became of the disk, if it was to be kept.
    Task<QString> stop();
    /// Shows the start page or, if the template asks for that, the browser alone.
    Task<Result<>> openBrowser(CancelToken cancel);
    bool opensBrowser() const;

    /// Null unless it runs.
    const std::shared_ptr<Vm> &current() const { return m_vm; }
    Launcher &launcher() const { return *m_launcher; }
    EngineClient &engine() const { return *m_engine; }
    /// Puts `vm` behind the desktop and the network, and ends the present one. `forwardedPorts` are those of its guest.
    Task<Result<>> replaceWith(std::shared_ptr<Vm> vm, QSet<quint16> forwardedPorts, CancelToken cancel);

    /// Whether the disk outlives the sandbox.
    Task<Result<>> setKept(bool kept);

    QStringList warnings() const;
    /// The fields of a sandbox that concern its VM.
    void describe(QJsonObject &json) const;

Q_SIGNALS:
    /// The sandbox cannot go on.
    void lost(const QString &reason, const QString &message);
    /// Its usage is new.
    void sampled();

private:
    Task<Result<Launcher::Launched>> obtain(ProgressHandler onProgress, CancelToken cancel);
    Task<Result<>> keepDisk(bool isFinal);
    Result<NetworkServices> networkServices(NetworkConfig config) const;
    void sampleUsage();
    void checkDiskLimit();
    /// Why the disk may not be as large as it is, if so.
    std::optional<QString> diskProblem();
    qint64 diskGrowth() const;

    std::shared_ptr<SandboxContext> m_context;
    EngineClient *m_engine;
    Launcher *m_launcher;
    std::shared_ptr<const OwnAddresses> m_ownAddresses;
    ForkOrigin m_origin;
    std::shared_ptr<Vm> m_vm;
    QString m_source;
    /// An uptime: when the image was there and the wait for memory was over.
    Milliseconds m_launchedAt{0};
    bool m_isStopping = false;
    Usage m_usage;
    QTimer m_usageCheck;
    QTimer m_diskCheck;
    std::optional<qint64> m_growthWhenHostRanShort;
    /// The date less the time that the host has been awake. It jumps when the host has slept.
    Milliseconds m_clockOffset;
};

} // namespace glovebox
