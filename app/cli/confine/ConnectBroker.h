#pragma once

#include <QStringList>

#include <vector>

#include <sys/stat.h>

namespace glovebox {

/// The operator socket, the session bus, the display, ssh-agent and their like are all Unix sockets, and a read-only
/// mount closes none. So only those in the private temporary folder are open, and those that are named.
class OpenSockets {
public:
    /// Make it before any confined process runs, since one could change where the paths lead.
    explicit OpenSockets(const QStringList &named);

    bool has(const struct stat &file) const;

private:
    dev_t m_privateDevice = 0;
    std::vector<std::pair<dev_t, ino_t>> m_named;
};

/// Makes the connections that confined processes ask for on `listener`, and never returns.
/// It connects in their place, since they could swap the socket or its address once it had been checked.
[[noreturn]] void brokerConnections(int listener, const OpenSockets &allowed);

} // namespace glovebox
