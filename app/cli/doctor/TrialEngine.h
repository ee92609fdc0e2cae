#pragma once

#include "client/EngineConnection.h"

#include <QLockFile>
#include <QProcess>

namespace glovebox {

/// An engine for the selftest alone, which ends with this process. Its home lies in the user's cache and shares only
/// the images, so the user's sandboxes, sessions and settings neither sway the test nor are touched by it.
class TrialEngine {
public:
    explicit TrialEngine(const Home &usersHome);

    const Home &home() const { return m_home; }

    /// Clears away what an earlier test left.
    Task<Result<>> start();
    /// Whether the next sandbox is a clone of the saved start, or boots.
    Result<> useSavedStarts(bool isOn) const;
    Task<Result<QJsonObject>> call(QString method, QJsonObject params = {}, RpcOptions options = {}) const;
    /// Ends its sandboxes too.
    Task<> stop();
    void removeHome() const;

private:
    Home m_usersHome;
    Home m_home;
    QLockFile m_lock;
    QProcess m_process;
    Notifier m_changed;
    std::shared_ptr<RpcClient> m_connection;
};

} // namespace glovebox
