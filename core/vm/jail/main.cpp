// libvirt starts this in place of QEMU. It takes its own options out of the arguments, confines itself as they say,
// and becomes QEMU. core/vm/Jail.h writes the options.

#include "Check.h"
#include "FileView.h"
#include "Landlock.h"
#include "SyscallRules.h"
#include "Tpm.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace jail {

namespace {

using Texts = std::vector<std::string>;

void replaceInAll(Texts &arguments, const std::string &from, const std::string &to)
{
    for (std::string &argument : arguments) {
        for (size_t at = 0; (at = argument.find(from, at)) != std::string::npos; at += to.size())
            argument.replace(at, from.size(), to);
    }
}

int connectedSocket(const std::string &path)
{
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    const int link = checked(socket(AF_UNIX, SOCK_STREAM, 0), "Cannot make a socket");
    checked(connect(link, reinterpret_cast<const sockaddr *>(&address), sizeof address), "Cannot connect to " + path);
    return link;
}

/// libvirt gives each VM a key, in a file whose name it alone chooses.
Texts keyFilesIn(const Texts &arguments)
{
    const std::string start = R"({"qom-type":"secret","id":"masterKey0","format":"raw","file":")";
    const std::string end = R"("})";
    for (const std::string &argument : arguments) {
        if (!argument.starts_with(start) || !argument.ends_with(end))
            continue;
        std::string path = argument.substr(start.size(), argument.size() - start.size() - end.size());
        // JSON puts a backslash before a quotation mark or a backslash.
        for (size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at)
            path.erase(at, 1);
        return {path};
    }
    return {};
}

void confine(std::map<std::string, Texts> &options, Texts &arguments)
{
    // The parent is the supervisor, which has adopted this process by now.
    checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "Cannot follow the supervisor");
    checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "Cannot give up privileges");
    if (const Texts &tpm = options["tpm"]; !tpm.empty())
        replaceInAll(arguments, "fd=JAIL_TPM", "fd=" + std::to_string(startTpm(tpm.at(0), tpm.at(1))));
    FileView view{options["run"].at(0), options["read"], options["write"]};
    for (const std::string &key : keyFilesIn(arguments))
        view.readable.push_back(key);
    for (const std::string &path : options["connect"])
        replaceInAll(arguments, "addr.str=JAIL_SOCKET", "addr.str=" + std::to_string(connectedSocket(path)));
    for (const std::string &path : options["memory"])
        checked(dup2(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "Cannot open " + path), STDIN_FILENO), path);
    for (const std::string &path : options["alias"]) {
        const int folder = checked(open(path.c_str(), O_PATH | O_DIRECTORY), "Cannot open " + path);
        replaceInAll(arguments, path + '/', "/proc/self/fd/" + std::to_string(folder) + '/');
    }
    if (hasLandlock())
        view.enter();
    restrictSystemCalls(!options["memory"].empty());
}

void becomeProgram(const Texts &given)
{
    const std::string mark = "-jail-";
    std::map<std::string, Texts> options;
    Texts arguments{"qemu-system-x86_64"};
    for (size_t i = 0; i < given.size(); ++i) {
        if (given[i].starts_with(mark)) {
            options[given[i].substr(mark.size())].push_back(given.at(i + 1));
            ++i;
        } else {
            arguments.push_back(given[i]);
        }
    }
    // Without options it is libvirt asking what QEMU can do, with no guest.
    if (!options.empty()) {
        arguments.front() = options["run"].at(0);
        confine(options, arguments);
    }
    std::vector<char *> pointers(arguments.size() + 1);
    for (size_t i = 0; i < arguments.size(); ++i)
        pointers[i] = arguments[i].data();
    execvp(pointers.front(), pointers.data());
    if (options.empty())
        execv(("/usr/bin/" + arguments.front()).c_str(), pointers.data());
    checked(-1, "Cannot start " + arguments.front());
}

} // namespace

} // namespace jail

int main(int argc, char **argv)
{
    try {
        jail::becomeProgram({argv + 1, argv + argc});
    } catch (const std::exception &problem) {
        std::fprintf(stderr, "glovebox-jail: %s\n", problem.what());
    }
    return 1;
}
