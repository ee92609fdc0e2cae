#include "Services.h"

#include "Request.h"

#include <filesystem>

#include <fcntl.h>

namespace glovebox::helper {

namespace {

/// For all init scripts together. The host does not wait for ever for the desktop.
constexpr auto longestServiceWait = 90s;

bool isInitScript(const std::string &name)
{
    std::error_code missing;
    return name.find('/') == std::string::npos && std::filesystem::is_regular_file("/etc/init.d/" + name, missing);
}

} // namespace

void startServices(const Environment &environment, const std::vector<std::string> &services)
{
    if (services.empty())
        return;
    const Fd log(open("/var/log/services.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
    const auto start = [&](std::vector<std::string> arguments) {
        return Child({std::move(arguments), environment, {-1, log.get(), log.get()}, true});
    };
    const auto deadline = Clock::now() + longestServiceWait;
    for (const std::string &service : services) {
        if (!isInitScript(service)) {
            start({"sh", "-c", service});
            continue;
        }
        Child script = start({"service", service, "start"});
        const auto timeLeft = std::chrono::duration_cast<Milliseconds>(deadline - Clock::now());
        if (!waitReadable(script.ending(), std::max(timeLeft, 0ms)))
            writeAll(log.get(), service + " is still starting. The desktop does not wait for it.\n");
        else if (const int status = script.wait(); status != 0)
            writeAll(log.get(), service + " failed to start, with status " + std::to_string(status) + ".\n");
    }
}

} // namespace glovebox::helper
