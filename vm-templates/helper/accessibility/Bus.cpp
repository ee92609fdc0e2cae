#include "Bus.h"

#include "../Spawn.h"

#include <thread>

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace glovebox::helper {

int openAccessibilityBus()
{
    const sockaddr_un address{AF_UNIX, "/run/accessibility"};
    const int listener = checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket");
    checked(bind(listener, reinterpret_cast<const sockaddr *>(&address), sizeof address), "make the accessibility bus");
    checked(chmod(address.sun_path, 0600), "close the accessibility bus to others");
    checked(chown(address.sun_path, desktopUser, desktopUser), "hand over the accessibility bus");
    checked(listen(listener, SOMAXCONN), "listen on the accessibility bus");
    return listener;
}

Bus::Bus(int listener)
{
    std::thread([this, listener] {
        for (;;) {
            if (Fd socket(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)); socket.isOpen())
                admit(std::move(socket));
            else
                std::this_thread::sleep_for(100ms);
        }
    }).detach();
}

std::shared_ptr<Program> Bus::programOf(pid_t pid)
{
    const std::lock_guard lock(m_mutex);
    const auto found = m_programs.find(pid);
    return found == m_programs.end() ? nullptr : found->second;
}

void Bus::admit(Fd socket)
{
    constexpr size_t mostPrograms = 32;
    ucred peer{};
    socklen_t size = sizeof peer;
    const std::lock_guard lock(m_mutex);
    if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || m_programs.contains(peer.pid) ||
        m_programs.size() >= mostPrograms)
        return;
    const auto program = m_programs[peer.pid] = std::make_shared<Program>(std::move(socket), ++m_lastNumber);
    std::thread([this, program, pid = peer.pid] {
        try {
            program->serve();
        } catch (const std::exception &) {
            const std::lock_guard leaving(m_mutex);
            m_programs.erase(pid);
        }
    }).detach();
}

} // namespace glovebox::helper
