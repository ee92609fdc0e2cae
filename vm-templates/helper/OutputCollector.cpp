#include "OutputCollector.h"

#include <mutex>
#include <thread>

#include <poll.h>

namespace glovebox::helper {

struct OutputCollector::Shared {
    Fd reader;
    std::mutex mutex;
    BoundedOutput output;

    void readWhatWaits() { output.append(readUpTo(reader.get(), bytesWaiting(reader.get()))); }
};

OutputCollector::OutputCollector() : m_shared(std::make_shared<Shared>())
{
    Pipe pipe = makePipe();
    m_shared->reader = std::move(pipe.reader);
    m_writer = std::move(pipe.writer);
    std::thread([shared = m_shared] {
        pollfd watched{shared->reader.get(), POLLIN, 0};
        while (poll(&watched, 1, -1) < 0 || watched.revents != POLLHUP) {
            const std::lock_guard lock(shared->mutex);
            shared->readWhatWaits();
        }
    }).detach();
}

size_t OutputCollector::size() const
{
    const std::lock_guard lock(m_shared->mutex);
    return m_shared->output.total();
}

BoundedOutput OutputCollector::take() const
{
    const std::lock_guard lock(m_shared->mutex);
    m_shared->readWhatWaits();
    return std::exchange(m_shared->output, BoundedOutput());
}

} // namespace glovebox::helper
