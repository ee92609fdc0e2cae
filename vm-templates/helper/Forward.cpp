#include "Forward.h"

#include <memory>
#include <thread>

#include <arpa/inet.h>
#include <sys/socket.h>

namespace glovebox::helper {

namespace {

using SharedSocket = std::shared_ptr<Fd>;

SharedSocket newTcpSocket()
{
    return std::make_shared<Fd>(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"));
}

void copyToEnd(const SharedSocket &from, const SharedSocket &to)
{
    for (std::string bytes; !(bytes = readSome(from->get(), 64 * kibibyte)).empty() && writeAll(to->get(), bytes);) {
    }
    shutdown(to->get(), SHUT_WR);
}

void forwardConnections(const SharedSocket &listener, sockaddr_in target)
{
    for (;;) {
        try {
            const auto near =
                std::make_shared<Fd>(checked(accept4(listener->get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"));
            const SharedSocket far = newTcpSocket();
            checked(connect(far->get(), reinterpret_cast<sockaddr *>(&target), sizeof target), "connect");
            std::thread(copyToEnd, near, far).detach();
            std::thread(copyToEnd, far, near).detach();
        } catch (const std::exception &) {
            std::this_thread::sleep_for(10ms);
        }
    }
}

} // namespace

Reply forwardPort(const Request &request)
{
    sockaddr_in address{AF_INET, htons(request.required<uint16_t>("port")), {htonl(INADDR_LOOPBACK)}};
    const SharedSocket listener = newTcpSocket();
    const int on = 1;
    setsockopt(listener->get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    checked(bind(listener->get(), reinterpret_cast<sockaddr *>(&address), sizeof address), "use the port");
    checked(listen(listener->get(), SOMAXCONN), "listen");
    address.sin_addr.s_addr = inet_addr(request.required<std::string>("address").c_str());
    std::thread(forwardConnections, listener, address).detach();
    return {};
}

} // namespace glovebox::helper
