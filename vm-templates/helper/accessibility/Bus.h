#pragma once

#include "Program.h"

#include <memory>

#include <sys/types.h>

namespace glovebox::helper {

/// The socket that AT_SPI_BUS_ADDRESS names. Only the desktop's user may connect.
int openAccessibilityBus();

/// The programs that have connected to that socket. With no daemon in between, a call takes half of the messages, and
/// nothing runs while nobody asks. It lives as long as the process.
class Bus {
public:
    explicit Bus(int listener);

    /// Null if that process has no connection.
    std::shared_ptr<Program> programOf(pid_t pid);

private:
    void admit(Fd socket);

    std::mutex m_mutex;
    std::map<pid_t, std::shared_ptr<Program>> m_programs;
    int m_lastNumber = 0;
};

} // namespace glovebox::helper
