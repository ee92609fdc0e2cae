#include "eval/SiteKeeper.h"

#include "base/Descriptor.h"

#include <array>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace glovebox {

namespace {

constexpr in_port_t sitePort = 8000;
constexpr int secondsToStop = 5;

Descriptor connectToSite()
{
    Descriptor site(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(sitePort), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const bool isConnected =
        site.isOpen() && connect(site.number(), reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0;
    return isConnected ? std::move(site) : Descriptor();
}

void copyStream(int from, int to)
{
    const int yes = 1;
    setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    std::array<char, 65536> buffer{};
    for (ssize_t size = 0; (size = read(from, buffer.data(), buffer.size())) > 0;) {
        if (send(to, buffer.data(), size, MSG_NOSIGNAL) != size)
            break;
    }
    shutdown(to, SHUT_WR);
}

void leadToSite(Descriptor client)
{
    const Descriptor site = connectToSite();
    if (!site.isOpen())
        return;
    const std::jthread replies(copyStream, site.number(), client.number());
    copyStream(client.number(), site.number());
}

pid_t startServer(char **command)
{
    const pid_t server = fork();
    if (server != 0)
        return server;
    setpgid(0, 0);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        execvp(command[0], command);
    _exit(EXIT_FAILURE);
}

} // namespace

void runSiteKeeper(char **arguments)
{
    const int listener = QByteArray(arguments[0]).toInt();
    fcntl(listener, F_SETFD, FD_CLOEXEC);
    // The listener belongs to the host's network, and the server could otherwise take it from this process.
    prctl(PR_SET_DUMPABLE, 0);
    const pid_t server = startServer(arguments + 1);
    while (server > 0 && !connectToSite().isOpen()) {
        if (waitpid(server, nullptr, WNOHANG) != 0)
            _exit(EXIT_FAILURE);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (server < 0 || write(STDOUT_FILENO, "\n", 1) != 1)
        _exit(EXIT_FAILURE);

    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {listener, POLLIN}}};
    while (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == 0) {
        if (Descriptor client(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)); client.isOpen())
            std::thread(leadToSite, std::move(client)).detach();
    }
    // Some servers write their state only as they stop. The end of the jail kills what is left.
    kill(-server, SIGTERM);
    alarm(secondsToStop);
    waitpid(server, nullptr, 0);
    _exit(EXIT_SUCCESS);
}

} // namespace glovebox
