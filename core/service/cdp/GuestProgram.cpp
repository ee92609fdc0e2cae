#include "service/cdp/GuestProgram.h"

#include "base/Units.h"

#include <QJsonArray>

namespace glovebox {

namespace {

constexpr qsizetype largestWriteToProgram = 512 * KiB;
constexpr Milliseconds programCallTimeout = 60s;

} // namespace

Task<Result<>> GuestProgram::start(QString path)
{
    const auto self = shared_from_this();
    const QJsonObject params{{"argv", QJsonArray{path}}, {"stdin", true}, {"transient", true}};
    GB_CO_LET(const Message started,
              co_await m_helper->call("process.start", params, {.timeout = programCallTimeout, .cancel = m_vmGone}));
    m_process = {{"process", started.json["process"].toInt()}};
    if (m_stopped.isCancelled())
        co_await kill();
    co_return {};
}

Task<> GuestProgram::kill()
{
    const auto self = shared_from_this();
    m_stopped.cancel();
    if (!m_exit && !m_process.isEmpty()) {
        std::ignore = co_await m_helper->call("process.kill", std::exchange(m_process, {}),
                                              {.timeout = programCallTimeout, .cancel = m_vmGone});
    }
}

Task<Result<>> GuestProgram::write(QByteArray bytes)
{
    const auto self = shared_from_this();
    m_queued += std::exchange(bytes, {});
    if (!m_isSending)
        detach(sendQueued());
    co_await m_sent.waitUntil([this] { return m_queued.size() < largestWriteToProgram; }, noTimeout, m_stopped);
    co_return isOver() ? failure("The program in the guest has ended.") : Result<>();
}

Task<> GuestProgram::sendQueued()
{
    const auto self = shared_from_this();
    m_isSending = true;
    while (!m_queued.isEmpty() && !isOver()) {
        const QByteArray part = m_queued.left(largestWriteToProgram);
        m_queued.remove(0, part.size());
        if (!co_await m_helper->call("process.write", m_process, {.blob = part, .cancel = m_stopped}))
            m_stopped.cancel();
        m_sent.notify();
    }
    m_queued.clear();
    m_sent.notify();
    m_isSending = false;
}

Task<Result<QByteArray>> GuestProgram::receive(Milliseconds /*timeout*/)
{
    const auto self = shared_from_this();
    while (!isOver() && !m_exit) {
        GB_CO_LET(const Message output, co_await m_helper->call("process.read", m_process, {.cancel = m_stopped}));
        if (output.json.contains("exit"))
            m_exit = output.json["exit"].toInt();
        else if (output.json["stream"] == "stdout" && !output.blob.isEmpty())
            co_return output.blob;
    }
    co_return QByteArray();
}

} // namespace glovebox
