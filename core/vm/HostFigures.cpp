#include "vm/HostFigures.h"

#include "base/Units.h"

#include <QFile>

#include <sys/statvfs.h>
#include <unistd.h>

namespace glovebox {

namespace {

QByteArray kernelFile(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QByteArray restOfLine(const QByteArray &text, const QByteArray &key)
{
    const qsizetype at = ('\n' + text).indexOf('\n' + key);
    return at < 0 ? QByteArray() : text.mid(at + key.size(), text.indexOf('\n', at) - at - key.size()).trimmed();
}

qint64 numberInLine(const QByteArray &text, const QByteArray &key)
{
    return restOfLine(text, key).split(' ').constFirst().toLongLong();
}

} // namespace

qint64 availableMemory()
{
    qint64 available = numberInLine(kernelFile("/proc/meminfo"), "MemAvailable:") * KiB;
    for (QStringList group = QString(restOfLine(kernelFile("/proc/self/cgroup"), "0::")).split('/'); !group.isEmpty();
         group.removeLast()) {
        const QString folder = "/sys/fs/cgroup" + group.join('/');
        if (const qint64 limit = kernelFile(folder + "/memory.max").trimmed().toLongLong(); limit > 0)
            available = std::min(available, limit - numberInLine(kernelFile(folder + "/memory.stat"), "anon "));
    }
    return available;
}

qint64 freeSpaceAt(const QString &path)
{
    struct statvfs space{};
    statvfs(QFile::encodeName(path).constData(), &space);
    return static_cast<qint64>(space.f_bavail) * static_cast<qint64>(space.f_frsize);
}

qint64 privateMemoryOf(qint64 process)
{
    return numberInLine(kernelFile(formatted("/proc/%1/status", process)), "RssAnon:") * KiB;
}

Milliseconds processorTimeOf(qint64 process)
{
    // Counted from the end of the name, which may hold anything.
    constexpr int userTime = 11;
    constexpr int systemTime = 12;
    const QByteArray line = kernelFile(formatted("/proc/%1/stat", process));
    const QByteArrayList fields = line.mid(line.lastIndexOf(')') + 2).split(' ');
    const qint64 ticks = fields.value(userTime).toLongLong() + fields.value(systemTime).toLongLong();
    return Milliseconds(ticks * 1000 / sysconf(_SC_CLK_TCK));
}

} // namespace glovebox
