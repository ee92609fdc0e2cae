#include "doctor/SystemFacts.h"

#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "base/Version.h"
#include "vm/VmNeeds.h"

#include <QJsonObject>
#include <QRegularExpression>
#include <QSysInfo>
#include <QThread>

#include <unistd.h>

namespace glovebox {

namespace {

QString describeProcessor()
{
    const QString info = readFile("/proc/cpuinfo", 16 * MiB).value_or(QByteArray());
    return formatted("%1, %2 threads%3", QRegularExpression(R"(model name\s*: (.*))").match(info).captured(1),
                     QThread::idealThreadCount(), info.contains(" hypervisor") ? ", itself in a VM" : "");
}

} // namespace

QString desktopSession()
{
    const char *display = !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ? "Wayland"
                          : !qEnvironmentVariableIsEmpty("DISPLAY")       ? "X11"
                                                                          : "none";
    return (qEnvironmentVariable("XDG_CURRENT_DESKTOP") + ' ' + display).trimmed();
}

Task<QJsonArray> systemFacts(QString desktop)
{
    const auto qemu = co_await runProgram("qemu-system-x86_64", {"--version"}, 30s);
    QJsonArray facts;
    const auto add = [&facts](const QString &name, const QString &value) {
        facts += QJsonObject{{"fact", name}, {"value", value.isEmpty() ? "not found" : value}};
    };
    add("Glovebox", productVersion());
    add("System", QSysInfo::prettyProductName());
    add("Kernel", QSysInfo::kernelVersion() + ' ' + QSysInfo::currentCpuArchitecture());
    add("CPU", describeProcessor());
    add("Memory", describeSize(qint64(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE)));
    add("QEMU", QString(qemu.value_or(QByteArray())).section('\n', 0, 0).section("version ", 1));
    add("libvirt", libvirtVersion());
    add("Qt", qVersion());
    add("Desktop", desktop);
    co_return facts;
}

} // namespace glovebox
