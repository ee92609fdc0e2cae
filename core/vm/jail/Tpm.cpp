#include "Tpm.h"

#include "Check.h"
#include "FileView.h"
#include "Landlock.h"
#include "SyscallRules.h"

#include <array>
#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

namespace jail {

namespace {

void becomeTpm(const std::string &program, const std::string &stateFile, int control)
{
    checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "Cannot follow QEMU");
    // libvirt has passed QEMU's monitor and the guest's channels down. None of them is for swtpm.
    constexpr int controlNumber = 3;
    checked(dup2(control, controlNumber), "Cannot pass on the TPM's channel");
    closefrom(controlNumber + 1);
    // By descriptor, since swtpm would split a path at a comma, and the jail closes the engine's alias of the folder.
    const int state = checked(open(stateFile.c_str(), O_PATH), "Cannot open " + stateFile);
    const std::string channel = "type=unixio,clientfd=" + std::to_string(controlNumber);
    const std::string store = "backend-uri=file:///proc/self/fd/" + std::to_string(state);
    if (hasLandlock())
        FileView{program, {}, {stateFile}}.enter();
    restrictSystemCalls(false);
    checked(execl(program.c_str(), program.c_str(), "socket", "--tpm2", "--ctrl", channel.c_str(), "--tpmstate",
                  store.c_str(), "--terminate", nullptr),
            "Cannot start " + program);
}

} // namespace

int startTpm(const std::string &program, const std::string &stateFile)
{
    std::array<int, 2> ends{};
    checked(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "Cannot make the TPM's channel");
    // The child never returns: it becomes swtpm, or throws.
    if (checked(fork(), "Cannot start " + program) == 0)
        becomeTpm(program, stateFile, ends[1]);
    close(ends[1]);
    return ends[0];
}

} // namespace jail
