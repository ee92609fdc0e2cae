#include "vm/Acceleration.h"

#include "base/Files.h"
#include "base/Units.h"
#include "vm/VmNeeds.h"

#include <QRegularExpression>
#include <QSysInfo>

#include <unistd.h>

namespace glovebox {

Acceleration Acceleration::detect()
{
    const QByteArray cpuInfo = readFile("/proc/cpuinfo", 16 * MiB).value_or(QByteArray());
    if (!hasVirtualisationFlag(cpuInfo))
        return {false, "The CPU shows neither vmx nor svm. Turn on virtualisation in the firmware, or nested "
                       "virtualisation if this is a VM."};
    if (access("/dev/kvm", F_OK) != 0)
        return {false, "There is no /dev/kvm. Load the kvm_intel or kvm_amd module."};
    if (access("/dev/kvm", R_OK | W_OK) != 0)
        return {false, "The engine's account cannot open /dev/kvm. " + KvmAccess::ofThisProcess().remedy()};
    static const QRegularExpression identifying("^(model|stepping|microcode|flags)");
    const QStringList cpu = QString(cpuInfo.left(cpuInfo.indexOf("\n\n"))).split('\n').filter(identifying);
    return {true, {}, cpu.join('\n') + '\n' + QSysInfo::kernelVersion()};
}

QJsonObject Acceleration::toJson() const
{
    return {{"kvm", kvm}, {"reason", reason}, {"processor", processor}, {"worked", hasWorked}, {"failed", hasFailed}};
}

Acceleration Acceleration::fromJson(const QJsonObject &json)
{
    return {json["kvm"].toBool(), json["reason"].toString(), json["processor"].toString(), json["worked"].toBool(),
            json["failed"].toBool()};
}

Task<Result<>> Acceleration::boot(std::function<Task<Result<>>(bool)> attempt, CancelToken cancel)
{
    const bool withKvm = kvm;
    const Result<> first = co_await attempt(withKvm);
    hasWorked = hasWorked || (withKvm && first);
    if (first || !withKvm || hasWorked || cancel.isCancelled())
        co_return first;
    // If this fails too, the template or the host is at fault.
    const Result<> second = co_await attempt(false);
    if (second && kvm && !hasWorked) {
        constexpr qsizetype maxProblemLength = 500;
        *this = {.reason = formatted("KVM is present but did not work, so VMs are emulated until `glovebox stop`. "
                                     "Another hypervisor, such as VirtualBox, may be in the way. %1",
                                     elided(first.error().message.simplified(), maxProblemLength)),
                 .hasFailed = true};
        qWarning("%s", qPrintable(reason));
    }
    co_return second;
}

bool hasVirtualisationFlag(const QByteArray &cpuInfo)
{
    for (const QByteArray &line : cpuInfo.split('\n')) {
        if (line.startsWith("flags")) {
            const QByteArrayList flags = line.simplified().split(' ');
            return flags.contains("vmx") || flags.contains("svm");
        }
    }
    return false;
}

} // namespace glovebox
