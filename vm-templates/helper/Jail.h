#pragma once

#include "Request.h"
#include "Spawn.h"

namespace glovebox::helper {

inline constexpr auto workFolder = "/work";

/// The walls of one run: bubblewrap's namespaces, a system call filter, and a cgroup with its limits.
class Jail {
public:
    Jail();
    /// Kills whatever is left inside.
    ~Jail();
    Jail(const Jail &) = delete;
    Jail &operator=(const Jail &) = delete;

    /// A read-only file at /code/NAME, which is returned.
    std::string addFile(const std::string &name, std::string_view content);
    /// Shows /etc, /opt, /proc and the rest of the system that a program expects beyond /usr.
    void addSystem();
    /// Shows an open folder at `path`. Later ones lie over earlier ones.
    void addFolder(const Fd &folder, const std::string &path, bool writable, bool followLinks);

    /// The result of the method code.run.
    Json run(const Request &request, const std::vector<std::string> &command, const Environment &environment);

private:
    struct Limit {
        std::string name;
        std::string message;
    };

    void setUp();
    void tearDown();
    void killAll() const;
    void addArguments(std::initializer_list<std::string> arguments);
    long long counter(const char *file, const char *key) const;
    /// A limit that ends the run as soon as it is seen.
    std::optional<Limit> passedLimit(size_t outputSize) const;
    /// Gives busy background processes a moment, since a shell's fork bomb only begins as its script ends.
    std::optional<Limit> watchLeftovers(Clock::time_point deadline) const;

    std::string m_folder;
    std::string m_cgroup;
    std::vector<std::string> m_arguments;
    int m_folderCount = 0;
    long long m_freeDiskAtStart = 0;
};

} // namespace glovebox::helper
