#pragma once

#include "Request.h"
#include "Spawn.h"

#include <memory>
#include <mutex>

namespace glovebox::helper {

/// One bash that lasts from command to command, and is replaced when it ends or has to be stopped.
class Shell {
public:
    explicit Shell(Environment environment);
    ~Shell();

    Reply run(const Request &request);
    Reply restart(const Request &request);

private:
    class Bash;

    std::unique_lock<std::timed_mutex> takeTurn(const Request &request);

    Environment m_environment;
    std::timed_mutex m_turn;
    std::unique_ptr<Bash> m_bash;
};

} // namespace glovebox::helper
