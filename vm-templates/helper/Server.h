#pragma once

#include "Request.h"

#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace glovebox::helper {

using Methods = std::map<std::string, std::function<Reply(const Request &)>>;

/// Answers the host's requests, as docs/guest-helper.md describes.
class Server {
public:
    Server(int channel, Methods methods) : m_channel(channel), m_methods(std::move(methods)) {}

    [[noreturn]] void run();

private:
    std::string receive(size_t size);
    void accept(const Json &message, std::string blob);
    void answer(const Json &id, const std::string &method, const Request &request);
    void send(const Json &message, const std::string &blob = {});
    void sendError(const Json &id, const std::exception &error);

    int m_channel;
    Methods m_methods;
    std::mutex m_sending;
    std::mutex m_mutex;
    std::map<Json, std::shared_ptr<const Request>> m_running;
};

} // namespace glovebox::helper
