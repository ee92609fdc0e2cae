#include "vm/VmNeeds.h"

#include "base/Process.h"

#include <QFileInfo>

namespace glovebox {

std::vector<VmNeed> vmNeeds()
{
    return {
        {"qemu-system-x86_64", !findProgram("qemu-system-x86_64").isEmpty(), "sudo apt install qemu-system-x86"},
        {"qemu-img", !findProgram("qemu-img").isEmpty(), "sudo apt install qemu-utils"},
        {"libvirt's QEMU driver", QFileInfo::exists(GLOVEBOX_LIBVIRT_DRIVER),
         "sudo apt install libvirt-daemon-driver-qemu"},
    };
}

} // namespace glovebox
