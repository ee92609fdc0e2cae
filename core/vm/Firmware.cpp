#include "vm/Firmware.h"

#include "base/Packages.h"
#include "base/Process.h"

#include <QFileInfo>

namespace glovebox {

namespace {

/// Raw builds without Secure Boot, as Debian and Ubuntu, Fedora, Arch and openSUSE lay them out.
constexpr std::pair<const char *, const char *> ovmfFiles[] = {
    {"/usr/share/OVMF/OVMF_CODE_4M.fd", "/usr/share/OVMF/OVMF_VARS_4M.fd"},
    {"/usr/share/edk2/ovmf/OVMF_CODE.fd", "/usr/share/edk2/ovmf/OVMF_VARS.fd"},
    {"/usr/share/edk2/x64/OVMF_CODE.4m.fd", "/usr/share/edk2/x64/OVMF_VARS.4m.fd"},
    {"/usr/share/qemu/ovmf-x86_64-4m-code.bin", "/usr/share/qemu/ovmf-x86_64-4m-vars.bin"}};

Failure packageMissing(const QString &purpose, const QString &debianName, const QString &fedoraName)
{
    return failure("%1, which is not installed. Run `%2`.", purpose, installCommand(debianName, fedoraName));
}

} // namespace

Result<Firmware> Firmware::find(const Hardware &hardware)
{
    Firmware found;
    if (hardware.uefi) {
        const auto *files = std::ranges::find_if(ovmfFiles, [](const auto &pair) {
            return QFileInfo::exists(pair.first) && QFileInfo::exists(pair.second);
        });
        if (files == std::end(ovmfFiles))
            return packageMissing("UEFI needs OVMF", "ovmf", "edk2-ovmf");
        found = {files->first, files->second};
    }
    if (hardware.tpm) {
        found.swtpm = QFileInfo(findProgram("swtpm")).canonicalFilePath();
        if (found.swtpm.isEmpty())
            return packageMissing("A TPM needs swtpm", "swtpm", "swtpm");
    }
    return found;
}

} // namespace glovebox
