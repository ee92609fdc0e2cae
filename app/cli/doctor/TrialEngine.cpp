#include "doctor/TrialEngine.h"

#include "base/Clock.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"

#include <QDir>

#include <csignal>

#include <sys/prctl.h>

namespace glovebox {

TrialEngine::TrialEngine(const Home &usersHome)
    : m_usersHome(usersHome), m_home(Home::under(usersHome.cache + "/selftest")), m_lock(m_home.data + ".lock")
{
    m_lock.setStaleLockTime(0);
    QObject::connect(&m_process, &QProcess::stateChanged, &m_process, [changed = m_changed] { changed.notify(); });
}

Task<Result<>> TrialEngine::start()
{
    GB_CO_TRY(makePrivateFolder(m_usersHome.cache));
    if (!m_lock.tryLock())
        co_return failure("Another selftest is running, or %1 cannot be written.", visibleText(m_lock.fileName()));
    removeHome();
    GB_CO_TRY(makePrivateFolder(m_home.data));
    if (!QDir().mkpath(m_usersHome.images()) || !QFile::link(m_usersHome.images(), m_home.images()))
        co_return systemFailure("Cannot share " + visibleText(m_usersHome.images()));
    GB_CO_TRY(useSavedStarts(false));

    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("GLOVEBOX_HOME", m_home.data);
    // Or it would leave a key in the user's keyring.
    environment.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    m_process.setProcessEnvironment(environment);
    m_process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
    m_process.setStandardInputFile(QProcess::nullDevice());
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardOutputFile(m_home.engineLog(), QIODevice::Append);
    m_process.start(installedProgram("glovebox"), {"serve"});
    for (const Milliseconds deadline = uptime() + 60s; m_process.state() != QProcess::NotRunning && uptime() < deadline;
         co_await sleepFor(50ms)) {
        if (const auto connection = co_await connectToEngine(m_home, "cli", IfStopped::Fail)) {
            m_connection = *connection;
            co_return {};
        }
    }
    const QString log = readFile(m_home.engineLog(), MiB).value_or(QByteArray()).right(KiB).trimmed();
    co_return failure("The engine did not start. %1", lastGloveboxError(log));
}

Result<> TrialEngine::useSavedStarts(bool isOn) const
{
    return writeFile(m_home.config + "/engine.toml",
                     formatted("spares = 0\nstart_from_memory = %1\n", isOn ? "true" : "false").toUtf8());
}

Task<Result<QJsonObject>> TrialEngine::call(QString method, QJsonObject params, RpcOptions options) const
{
    GB_CO_LET(const Message answer, co_await m_connection->call(method, params, options));
    co_return answer.json;
}

Task<> TrialEngine::stop()
{
    const auto hasEnded = [this] { return m_process.state() == QProcess::NotRunning; };
    m_process.terminate();
    if (!co_await m_changed.waitUntil(hasEnded, 60s)) {
        m_process.kill();
        co_await m_changed.waitUntil(hasEnded);
    }
}

void TrialEngine::removeHome() const
{
    // This follows no link, so the images stay.
    QDir(m_home.data).removeRecursively();
}

} // namespace glovebox
