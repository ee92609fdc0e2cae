#include "image/FileLock.h"

#include <QFile>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace glovebox {

Result<std::shared_ptr<FileLock>> FileLock::tryAcquire(const QString &path, Mode mode)
{
    const int descriptor = open(QFile::encodeName(path).constData(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return systemFailure(formatted("Cannot open %1", visibleText(path)));
    auto lock = std::make_shared<FileLock>(descriptor);
    if (flock(descriptor, (mode == Mode::Shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0)
        return lock;
    if (errno == EWOULDBLOCK)
        return failure(ErrorKind::Refused, "%1 is in use.", visibleText(path));
    return systemFailure(formatted("Cannot lock %1", visibleText(path)));
}

FileLock::~FileLock()
{
    close(m_descriptor);
}

} // namespace glovebox
