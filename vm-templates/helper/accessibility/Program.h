#pragma once

#include "../System.h"
#include "DBus.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace glovebox::helper {

inline constexpr auto accessibleRoot = "/org/a11y/atspi/accessible/root";

/// One program's connection to what it takes for the accessibility bus. It is told that nobody listens for events, so
/// it sends none. Any thread may ask it.
class Program {
public:
    Program(Fd socket, int number) : m_socket(std::move(socket)), m_number(number) {}

    int number() const { return m_number; }

    /// Answers its calls and collects its replies. Throws a Problem once it has left, or has broken the protocol.
    [[noreturn]] void serve();

    /// A reply for each call. They are sent at once, since waking an emulated program costs more than a call does.
    std::vector<dbus::Message> ask(std::vector<dbus::Message> calls, Clock::time_point deadline);

private:
    bool awaitsMany();
    void receiveUntil(size_t size);
    void authenticate();
    void answer(const dbus::Message &call);
    void send(const std::string &bytes, Clock::time_point deadline);

    Fd m_socket;
    int m_number;
    std::string m_received;

    std::timed_mutex m_sending;
    /// What a deadline cut off, which must go first.
    std::string m_unsent;

    std::mutex m_mutex;
    std::condition_variable m_replied;
    uint32_t m_lastSerial = 0;
    std::map<uint32_t, std::optional<dbus::Message>> m_awaited;
    size_t m_awaitedBytes = 0;
};

} // namespace glovebox::helper
