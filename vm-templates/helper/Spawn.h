#pragma once

#include "System.h"

#include <map>
#include <vector>

#include <sys/types.h>

namespace glovebox::helper {

inline constexpr uid_t desktopUser = 1000;
/// Debian's "video". Only the X server is in it, which also keeps the user's programs from tracing that.
inline constexpr gid_t displayGroup = 44;
inline constexpr auto desktopHome = "/home/user";

using Environment = std::map<std::string, std::string>;

/// What the desktop user's programs start with: the basics, then the template's own variables.
Environment desktopEnvironment(const Environment &fromTemplate);

struct Launch {
    std::vector<std::string> arguments;
    Environment environment;
    /// What become descriptors 0, 1, 2 and so on. The first three are /dev/null where missing or negative.
    std::vector<int> descriptors;
    bool asRoot = false;
    /// An open cgroup.procs, which the process joins before it runs.
    int cgroup = -1;
    /// Unless it runs as root.
    gid_t group = desktopUser;
};

/// A process that leads a session of its own. One that is never waited for stays a zombie.
class Child {
public:
    /// A program that cannot be run says so on its standard error and ends with 127 or 126, as in a shell.
    explicit Child(Launch launch);

    pid_t pid() const { return m_pid; }
    /// Becomes readable when the process ends.
    int ending() const { return m_ending.get(); }
    /// The exit status, or 128 plus the signal.
    int wait();
    /// Does nothing after wait(), when the number may be another's.
    void killGroup() const;

private:
    pid_t m_pid;
    Fd m_ending;
    int m_status = -1;
};

/// Gives the calling thread the desktop user's rights over files, and no more, for the rest of its life.
void restrictThreadToDesktopUser();

} // namespace glovebox::helper
