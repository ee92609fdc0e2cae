#include "base/Lineage.h"

#include "base/Files.h"
#include "base/Units.h"

#include <unistd.h>

namespace glovebox {

namespace {

QByteArray processFile(pid_t process, const char *name)
{
    return readFile(formatted("/proc/%1/%2", process, name), MiB).value_or(QByteArray());
}

/// The fields after the name, which is in parentheses and may hold anything.
QByteArrayList statFields(pid_t process)
{
    const QByteArray stat = processFile(process, "stat");
    return stat.mid(stat.lastIndexOf(')') + 2).split(' ');
}

/// Empty unless it is a pipe or a socket.
QByteArray inputChannelOf(pid_t process)
{
    QByteArray target(64, '\0');
    const ssize_t size = readlink(qPrintable(formatted("/proc/%1/fd/0", process)), target.data(), target.size());
    return size > 0 && !target.startsWith('/') ? target.first(size) : QByteArray();
}

} // namespace

Lineage Lineage::of(pid_t process)
{
    constexpr qsizetype parentField = 1;
    constexpr qsizetype startField = 19;
    constexpr qsizetype maxAncestors = 256;
    const QByteArray boot = readFile("/proc/sys/kernel/random/boot_id", KiB).value_or(QByteArray()).trimmed();
    Lineage lineage;
    const QByteArray input = inputChannelOf(process);
    for (QByteArrayList fields = statFields(process); lineage.ancestors.size() < maxAncestors;) {
        process = fields.value(parentField).toInt();
        if (process <= 1)
            break;
        fields = statFields(process);
        const QString name = formatted("%1 %2 %3", boot, process, fields.value(startField));
        lineage.ancestors += name;
        if (lineage.starter.isEmpty() && (input.isEmpty() || inputChannelOf(process) != input))
            lineage.starter = name;
    }
    return lineage;
}

} // namespace glovebox
