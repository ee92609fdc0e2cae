#pragma once

#include "eval/HostProgram.h"
#include "evaluation/scenario/Scenario.h"

namespace glovebox {

/// Unpacks a shipped application's packages into the user's cache, unless they are there.
Task<Result<>> fetchApplication(QString application);

/// A scenario's site, for one episode. An agent may well take it over, so each of its commands runs in a jail of its
/// own, which has no network, and none of this machine's files but its programs.
class Site {
public:
    /// `folder` is new, and the caller removes it.
    Site(Scenario::Site described, QString folder) : m_described(std::move(described)), m_folder(std::move(folder)) {}

    Task<Result<>> prepare();
    Task<Result<Ending>> run(QString command, QByteArray input = {});
    /// Returns its port on this machine's loopback.
    Task<Result<quint16>> serve();
    Task<> stop();

private:
    QStringList jail() const;

    Scenario::Site m_described;
    QString m_folder;
    std::unique_ptr<HostProgram> m_server;
};

} // namespace glovebox
