#include "base/Clock.h"

#include <QDateTime>

#include <ctime>

namespace glovebox {

std::chrono::milliseconds uptime()
{
    using namespace std::chrono;
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return duration_cast<milliseconds>(seconds(now.tv_sec) + nanoseconds(now.tv_nsec));
}

QString timestampNow()
{
    return QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs);
}

} // namespace glovebox
