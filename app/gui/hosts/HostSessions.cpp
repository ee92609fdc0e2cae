#include "hosts/HostSessions.h"

#include "base/Process.h"
#include "engine/HostIds.h"
#include "record/SessionReader.h"
#include "replay/ReplayWindow.h"

namespace glovebox {

Task<Result<SessionCopy>> sessionOfSandbox(QString id, QString localName)
{
    if (hostOfId(id).isEmpty())
        co_return SessionCopy{localName};
    co_return co_await fetchSession({hostOfId(id)}, idOnHost(id));
}

Task<Result<>> replaySandbox(Installation installation, QString id, qint64 origin)
{
    GB_CO_LET(const SessionCopy session, co_await sessionOfSandbox(id, sessionPath(installation.home.sessions(), id)));
    auto *window = new ReplayWindow(installation, session.path);
    // The connection keeps the copy for as long as the window lives.
    QObject::connect(window, &QObject::destroyed, [session] {});
    if (origin > 0)
        window->showOrigin(origin);
    window->show();
    co_return {};
}

Task<Result<QByteArray>> logOfSandbox(QString program, QString id)
{
    GB_CO_LET(const SessionCopy session, co_await sessionOfSandbox(id, id));
    co_return co_await runProgram(program, {"log", session.path, "--json"}, 60s);
}

} // namespace glovebox
