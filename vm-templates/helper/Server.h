#pragma once

#include "Request.h"

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace glovebox::helper {

using Methods = std::map<std::string, std::function<Reply(const Request &)>>;

/// Answers the host's requests, as README.md describes.
class Server {
public:
    Server(int channel, Methods methods) : m_channel(channel), m_methods(std::move(methods)) {}

    [[noreturn]] void run();

private:
    std::string receive(size_t size);
    void accept(const Json &message, std::string blob);
    /// For "freeze" and "thaw", between which nothing is sent, so that a saved VM holds no half of a message.
    void answerInTurn(const Json &id, const std::string &method, const Request &request);
    /// The whole message.
    std::string answer(const Json &id, const std::string &method, const Request &request);
    void send(const std::string &message, int host);

    int m_channel;
    Methods m_methods;
    std::mutex m_sending;
    std::condition_variable m_thawed;
    bool m_frozen = false;
    /// Goes up when a saved VM is started: what its earlier host asked is no longer answered.
    int m_host = 0;
    std::mutex m_mutex;
    std::map<Json, std::shared_ptr<const Request>> m_running;
};

} // namespace glovebox::helper
