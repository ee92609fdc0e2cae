#include "Program.h"

#include <algorithm>
#include <thread>

#include <poll.h>
#include <sys/socket.h>

namespace glovebox::helper {

namespace {

/// For one message, and for all the replies that wait to be collected.
constexpr size_t mostReplyBytes = 16 * mebibyte;

} // namespace

void Program::serve()
{
    authenticate();
    for (;;) {
        // To be woken for each reply of a batch would cost an emulated program more than it takes to answer.
        if (m_received.empty() && awaitsMany())
            std::this_thread::sleep_for(10ms);
        receiveUntil(dbus::fixedHeaderSize);
        size_t size = dbus::messageSize(m_received);
        if (size > mostReplyBytes) {
            for (; size > m_received.size(); receiveUntil(1))
                size -= std::exchange(m_received, {}).size();
            m_received.erase(0, size);
            continue;
        }
        receiveUntil(size);
        dbus::Message message = dbus::decode(std::string_view(m_received).substr(0, size));
        m_received.erase(0, size);
        if (message.type == dbus::Message::Type::Call) {
            answer(message);
            continue;
        }
        const std::lock_guard lock(m_mutex);
        const auto awaited = m_awaited.find(message.replySerial);
        if (awaited == m_awaited.end() || awaited->second)
            continue;
        if (m_awaitedBytes + message.body.size() > mostReplyBytes)
            message = {.type = dbus::Message::Type::Error};
        m_awaitedBytes += message.body.size();
        awaited->second = dbus::Message{
            .signature = message.signature.substr(0, 255), .body = std::move(message.body), .type = message.type};
        // Replies come in order, so only the last of a batch is worth a wake-up.
        if (!m_awaited.contains(awaited->first + 1))
            m_replied.notify_all();
    }
}

std::vector<dbus::Message> Program::ask(std::vector<dbus::Message> calls, Clock::time_point deadline)
{
    std::string bytes;
    std::unique_lock lock(m_mutex);
    for (dbus::Message &call : calls) {
        call.serial = ++m_lastSerial;
        m_awaited[call.serial];
        bytes += dbus::encode(call);
    }
    // The gap marks the batch's end.
    ++m_lastSerial;
    lock.unlock();
    send(bytes, deadline);
    lock.lock();
    m_replied.wait_until(lock, deadline, [&] { return calls.empty() || m_awaited[calls.back().serial]; });
    std::vector<dbus::Message> replies;
    for (const dbus::Message &call : calls) {
        if (auto reply = std::move(m_awaited.extract(call.serial).mapped())) {
            m_awaitedBytes -= reply->body.size();
            replies.push_back(std::move(*reply));
        }
    }
    // Not "timed_out", which the host would take for the helper's own silence.
    if (replies.size() < calls.size())
        throw Problem("A program did not describe its window in time.");
    return replies;
}

bool Program::awaitsMany()
{
    constexpr int few = 4;
    const std::lock_guard lock(m_mutex);
    return std::ranges::count_if(m_awaited, [](const auto &call) { return !call.second; }) > few;
}

void Program::receiveUntil(size_t size)
{
    while (m_received.size() < size) {
        const std::string more = readSome(m_socket.get(), 16 * kibibyte);
        if (more.empty())
            throw Problem("The program has left.");
        m_received += more;
    }
}

/// The socket's mode has already decided who may connect.
void Program::authenticate()
{
    constexpr int mostLines = 8;
    receiveUntil(1);
    m_received.erase(0, 1);
    for (int lines = 0; lines < mostLines; ++lines) {
        while (m_received.find("\r\n") == std::string::npos && m_received.size() < kibibyte)
            receiveUntil(m_received.size() + 1);
        const std::string line = m_received.substr(0, m_received.find("\r\n"));
        m_received.erase(0, line.size() + 2);
        if (line == "BEGIN")
            return;
        send(line.starts_with("AUTH EXTERNAL ") ? "OK " + std::string(32, '0') + "\r\n"
             : line.starts_with("AUTH")         ? "REJECTED EXTERNAL\r\n"
                                                : "ERROR\r\n",
             Clock::now() + 1s);
    }
    throw Problem("The program does not speak D-Bus.");
}

/// In place of both the bus and AT-SPI's registry.
void Program::answer(const dbus::Message &call)
{
    const std::string noItems = dbus::Writer().number(0).align(8).bytes;
    const std::map<std::string, std::pair<std::string, std::string>> answers{
        {"Hello", {"s", dbus::Writer().text(":1." + std::to_string(m_number)).bytes}},
        {"AddMatch", {}},
        {"RemoveMatch", {}},
        {"Embed", {"(so)", dbus::Writer().text(":1.0").text(accessibleRoot).bytes}},
        {"GetRegisteredEvents", {"a(ss)", noItems}},
        {"GetKeystrokeListeners", {"a(souua(iisi)u(bbb))", noItems}},
        {"GetDeviceEventListeners", {"a(su)", noItems}}};
    if (!call.wantsReply)
        return;
    dbus::Message reply{.type = dbus::Message::Type::Return, .serial = UINT32_MAX, .replySerial = call.serial};
    if (const auto known = answers.find(call.member); known != answers.end()) {
        std::tie(reply.signature, reply.body) = known->second;
    } else {
        reply.type = dbus::Message::Type::Error;
        reply.errorName = "org.freedesktop.DBus.Error.UnknownMethod";
    }
    send(dbus::encode(reply), Clock::now() + 1s);
}

/// What is not sent in time shows as a missing reply.
void Program::send(const std::string &bytes, Clock::time_point deadline)
{
    const std::unique_lock lock(m_sending, deadline);
    if (!lock || m_unsent.size() > mebibyte)
        return;
    m_unsent += bytes;
    while (!m_unsent.empty()) {
        const ssize_t sent = ::send(m_socket.get(), m_unsent.data(), m_unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        const auto left = std::chrono::duration_cast<Milliseconds>(deadline - Clock::now());
        if (sent > 0)
            m_unsent.erase(0, static_cast<size_t>(sent));
        else if (pollfd room{m_socket.get(), POLLOUT, 0};
                 errno != EAGAIN || left <= 0ms || poll(&room, 1, static_cast<int>(left.count())) <= 0)
            return;
    }
}

} // namespace glovebox::helper
