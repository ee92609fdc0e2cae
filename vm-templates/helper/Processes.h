#pragma once

#include "Request.h"
#include "Spawn.h"

#include <memory>
#include <mutex>

namespace glovebox::helper {

/// The programs that the host runs, with their streams pulled and pushed by its requests.
class Processes {
public:
    explicit Processes(Environment environment) : m_environment(std::move(environment)) {}

    Reply start(const Request &request);
    Reply read(const Request &request);
    Reply write(const Request &request);
    Reply kill(const Request &request);
    /// Kills those that were started as "transient", once the host that they served is gone.
    void endTransient();

private:
    struct Process;

    std::shared_ptr<Process> find(const Request &request);
    int finish(const Request &request, Process &process, bool killFirst);

    Environment m_environment;
    std::mutex m_mutex;
    std::map<int, std::shared_ptr<Process>> m_processes;
};

} // namespace glovebox::helper
