#include "vm/Acceleration.h"

#include "base/Files.h"
#include "base/Units.h"

#include <unistd.h>

namespace glovebox {

Acceleration Acceleration::detect()
{
    if (!hasVirtualisationFlag(readFile("/proc/cpuinfo", 16 * MiB).value_or(QByteArray())))
        return {false, "The CPU shows neither vmx nor svm. Turn on virtualisation in the firmware, or nested "
                       "virtualisation if this is a VM."};
    if (access("/dev/kvm", F_OK) != 0)
        return {false, "There is no /dev/kvm. Load the kvm_intel or kvm_amd module."};
    if (access("/dev/kvm", R_OK | W_OK) != 0)
        return {false, "The engine's account cannot open /dev/kvm. Add it to the kvm group, then run `glovebox stop`."};
    return {true, {}};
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
