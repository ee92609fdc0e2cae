#include "eval/HostProgram.h"

#include "base/Units.h"

#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>

namespace glovebox {

void Ending::keep(const QByteArray &more, bool isError)
{
    QByteArray &stream = isError ? errors : output;
    stream = (stream + more).right(256 * KiB);
}

QString Ending::describe() const
{
    const QString how = status ? formatted("ended with status %1", *status) : "was stopped before its end";
    const QString complaint = QString::fromUtf8(errors).simplified().right(400);
    return complaint.isEmpty() ? how : how + ": " + visibleText(complaint);
}

HostProgram::HostProgram(QStringList words, const QProcessEnvironment &environment, int inherited)
{
    const auto takeOutput = [this] {
        m_ending.keep(m_process.readAllStandardOutput(), false);
        m_ending.keep(m_process.readAllStandardError(), true);
        m_changed.notify();
    };
    QObject::connect(&m_process, &QProcess::readyReadStandardOutput, &m_process, takeOutput);
    QObject::connect(&m_process, &QProcess::readyReadStandardError, &m_process, takeOutput);
    QObject::connect(&m_process, &QProcess::stateChanged, &m_process, [this] { m_changed.notify(); });
    m_process.setProcessEnvironment(environment);
    m_process.setChildProcessModifier([inherited] {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        fcntl(inherited, F_SETFD, 0);
    });
    const QString program = words.takeFirst();
    m_process.start(program, words);
}

HostProgram::~HostProgram()
{
    m_process.disconnect();
    m_process.kill();
    m_process.waitForFinished();
}

Task<bool> HostProgram::waitForOutput(Milliseconds timeout)
{
    co_await m_changed.waitUntil(
        [this] { return !m_ending.output.isEmpty() || m_process.state() == QProcess::NotRunning; }, timeout);
    co_return !m_ending.output.isEmpty();
}

Task<Result<Ending>> HostProgram::finish(Milliseconds timeout, QByteArray input)
{
    const auto hasEnded = [this] { return m_process.state() == QProcess::NotRunning; };
    if (!hasEnded() && !input.isEmpty())
        m_process.write(input);
    m_process.closeWriteChannel();
    if (!co_await m_changed.waitUntil(hasEnded, timeout)) {
        m_process.terminate();
        if (!co_await m_changed.waitUntil(hasEnded, 10s))
            m_process.kill();
        co_await m_changed.waitUntil(hasEnded);
    } else if (m_process.error() == QProcess::FailedToStart) {
        co_return badInput("Cannot start %1: %2.", visibleText(m_process.program()), m_process.errorString());
    } else if (m_process.exitStatus() == QProcess::NormalExit) {
        m_ending.status = m_process.exitCode();
    }
    co_return m_ending;
}

} // namespace glovebox
