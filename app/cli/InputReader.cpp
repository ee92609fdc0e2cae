#include "InputReader.h"

#include "base/Units.h"

#include <cerrno>

#include <unistd.h>

namespace glovebox {

InputReader::InputReader() : m_notifier(STDIN_FILENO, QSocketNotifier::Read)
{
    m_notifier.setEnabled(false);
    QObject::connect(&m_notifier, &QSocketNotifier::activated, &m_notifier, [this] {
        m_notifier.setEnabled(false);
        m_readable.notify();
    });
}

Task<QByteArray> InputReader::readSome(CancelToken cancel)
{
    while (true) {
        m_notifier.setEnabled(true);
        co_await m_readable.waitUntil([this] { return !m_notifier.isEnabled(); }, noTimeout, cancel);
        if (cancel.isCancelled())
            co_return {};
        QByteArray bytes(64 * KiB, Qt::Uninitialized);
        const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
        if (count >= 0 || (errno != EAGAIN && errno != EINTR))
            co_return bytes.first(std::max<ssize_t>(count, 0));
    }
}

Task<Result<std::optional<QByteArray>>> InputReader::readLine(qint64 limit, CancelToken cancel)
{
    constexpr qint64 maxPassedOver = 32 * MiB;
    if (m_isEndless)
        co_return std::nullopt;
    qint64 passedOver = 0;
    qsizetype end = m_buffer.indexOf('\n');
    while (end < 0) {
        if (m_buffer.size() > limit) {
            passedOver += m_buffer.size();
            m_buffer.clear();
        }
        if (passedOver > maxPassedOver) {
            m_isEndless = true;
            co_return badInput("A line is longer than the limit of %1, and has no end in sight.", describeSize(limit));
        }
        const QByteArray more = co_await readSome(cancel);
        if (more.isEmpty() && (cancel.isCancelled() || (m_buffer.isEmpty() && passedOver == 0)))
            co_return std::nullopt;
        const qsizetype searched = m_buffer.size();
        m_buffer += more.isEmpty() ? "\n" : more;
        end = m_buffer.indexOf('\n', searched);
    }
    const QByteArray line = m_buffer.first(end);
    m_buffer.remove(0, end + 1);
    if (passedOver > 0 || line.size() > limit)
        co_return badInput("A line is longer than the limit of %1.", describeSize(limit));
    co_return line.endsWith('\r') ? line.chopped(1) : line;
}

Task<Result<QByteArray>> InputReader::readAll(qint64 limit)
{
    while (m_buffer.size() <= limit) {
        const QByteArray more = co_await readSome();
        if (more.isEmpty())
            co_return std::exchange(m_buffer, {});
        m_buffer += more;
    }
    co_return badInput("The input is larger than the limit of %1.", describeSize(limit));
}

} // namespace glovebox
