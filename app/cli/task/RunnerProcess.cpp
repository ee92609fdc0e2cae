#include "task/RunnerProcess.h"

#include "base/Json.h"
#include "base/Process.h"

namespace glovebox {

RunnerProcess::RunnerProcess()
{
    const auto notify = [changed = m_changed] { changed.notify(); };
    QObject::connect(&m_process, &QProcess::readyRead, &m_process, notify);
    QObject::connect(&m_process, &QProcess::stateChanged, &m_process, notify);
    m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
}

RunnerProcess::~RunnerProcess()
{
    m_process.kill();
    m_process.waitForFinished();
}

Task<Result<QJsonObject>> RunnerProcess::start(QJsonObject choice)
{
    m_process.start(installedProgram("glovebox-runner"), {});
    send(choice);
    const std::optional<QJsonObject> ready = co_await nextEvent();
    if (!ready)
        co_return failure("Cannot start glovebox-runner, which belongs beside glovebox: %1.", m_process.errorString());
    if (ready->contains("error"))
        co_return badInput("%1", ready->value("error").toString());
    co_return *ready;
}

void RunnerProcess::send(const QJsonObject &order)
{
    if (m_process.state() != QProcess::NotRunning)
        m_process.write(toJson(order) + '\n');
}

Task<std::optional<QJsonObject>> RunnerProcess::nextEvent()
{
    co_await m_changed.waitUntil(
        [this] { return m_process.canReadLine() || m_process.state() == QProcess::NotRunning; });
    if (!m_process.canReadLine())
        co_return std::nullopt;
    co_return parseJsonObject(m_process.readLine()).value_or(QJsonObject());
}

} // namespace glovebox
