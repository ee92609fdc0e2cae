#include "Request.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace glovebox::helper {

Request::Request(Json parameters, std::string blob)
    : m_parameters(std::move(parameters)),
      m_blob(std::move(blob)),
      m_cancellation(checked(eventfd(0, EFD_CLOEXEC), "take another request"))
{
}

Milliseconds Request::timeout(Milliseconds fallback) const
{
    constexpr double longest = Milliseconds(24h * 7).count();
    const auto given = optional<double>("timeoutMs");
    return given ? Milliseconds(static_cast<long>(std::clamp(*given, 0.0, longest))) : fallback;
}

void Request::cancel() const
{
    eventfd_write(m_cancellation.get(), 1);
}

void Request::pause(Milliseconds duration) const
{
    if (waitReadable(cancellation(), duration))
        throw Problem("Cancelled.");
}

bool waitReadable(int fd, Milliseconds timeout)
{
    pollfd watched{fd, POLLIN, 0};
    return TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(std::max(timeout, 0ms).count()))) > 0;
}

} // namespace glovebox::helper
