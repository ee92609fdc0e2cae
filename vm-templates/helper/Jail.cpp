#include "Jail.h"

#include "OutputCollector.h"
#include "SyscallFilter.h"

#include <thread>

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

constexpr int memoryMebibytes = 512;
constexpr int temporaryMebibytes = 64;
constexpr int writtenMebibytes = 256;
constexpr int outputMebibytes = 8;
constexpr int mostProcesses = 64;
constexpr int cpuSeconds = 60;

std::string inMebibytes(int count)
{
    return std::to_string(count) + " MiB";
}

std::string inSeconds(Milliseconds duration)
{
    const long count = duration.count();
    return count % 1000 == 0 ? std::to_string(count / 1000) + " s" : std::to_string(count) + " ms";
}

/// 0 too if no more files can be made.
long long freeBytes(const std::string &folder)
{
    struct statvfs status{};
    checked(statvfs(folder.c_str(), &status), "measure " + folder);
    return status.f_favail == 0 ? 0 : static_cast<long long>(status.f_bavail * status.f_frsize);
}

} // namespace

Jail::Jail()
{
    const std::string name = "jail-" + std::to_string(Clock::now().time_since_epoch().count());
    m_folder = "/run/" + name;
    m_cgroup = "/sys/fs/cgroup/" + name;
    try {
        setUp();
    } catch (...) {
        tearDown();
        throw;
    }
}

Jail::~Jail()
{
    tearDown();
}

void Jail::setUp()
{
    putFile("/sys/fs/cgroup/cgroup.subtree_control", "+cpu +memory +pids");
    checked(mkdir(m_cgroup.c_str(), 0755), "make the jail's cgroup");
    putFile(m_cgroup + "/memory.max", std::to_string(memoryMebibytes * mebibyte));
    putFile(m_cgroup + "/memory.oom.group", "1");
    putFile(m_cgroup + "/pids.max", std::to_string(mostProcesses));

    // All the jail's mounts hang from this one, so that one call takes them away.
    checked(mkdir(m_folder.c_str(), 0755), "make the jail's folder");
    checked(mount("tmpfs", m_folder.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "mode=755"), "mount the jail's folder");
    const std::string temporary = m_folder + "/tmp";
    mkdir((m_folder + "/code").c_str(), 0755);
    mkdir(temporary.c_str(), 0755);
    const std::string options = "nr_inodes=16k,size=" + std::to_string(temporaryMebibytes) + "m";
    checked(mount("tmpfs", temporary.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, options.c_str()), "mount the jail's /tmp");

    addArguments({"bwrap", "--unshare-all", "--unshare-user", "--new-session", "--cap-drop", "ALL", "--seccomp", "3"});
    addArguments({"--ro-bind", "/usr", "/usr", "--ro-bind", m_folder + "/code", "/code", "--dir", workFolder});
    for (const std::string name : {"bin", "sbin", "lib", "lib64"})
        addArguments({"--symlink", "usr/" + name, "/" + name});
    addArguments({"--dev", "/dev", "--bind", temporary, "/tmp", "--bind", temporary, "/dev/shm"});
}

void Jail::tearDown()
{
    killAll();
    rmdir(m_cgroup.c_str());
    umount2(m_folder.c_str(), MNT_DETACH);
    rmdir(m_folder.c_str());
}

void Jail::killAll() const
{
    const Fd control(open((m_cgroup + "/cgroup.kill").c_str(), O_WRONLY | O_CLOEXEC));
    writeAll(control.get(), "1");
    for (const auto deadline = Clock::now() + 20s; counter("cgroup.events", "populated ") && Clock::now() < deadline;)
        std::this_thread::sleep_for(5ms);
}

void Jail::addArguments(std::initializer_list<std::string> arguments)
{
    m_arguments.insert(m_arguments.end(), arguments);
}

std::string Jail::addFile(const std::string &name, std::string_view content)
{
    putFile(m_folder + "/code/" + name, content);
    return "/code/" + name;
}

void Jail::addSystem()
{
    addArguments({"--ro-bind", "/etc", "/etc", "--ro-bind-try", "/opt", "/opt", "--proc", "/proc"});
}

void Jail::addFolder(const Fd &folder, const std::string &path, bool writable, bool followLinks)
{
    // Mounted by descriptor, so that it is the very folder that was checked.
    const std::string source = "/proc/self/fd/" + std::to_string(folder.get());
    const std::string target = m_folder + "/folder-" + std::to_string(m_folderCount++);
    const unsigned long flags = MS_NOSUID | MS_NODEV | (writable ? 0 : MS_RDONLY) | (followLinks ? 0 : MS_NOSYMFOLLOW);
    mkdir(target.c_str(), 0755);
    checked(mount(source.c_str(), target.c_str(), nullptr, MS_BIND, nullptr), "mount " + path);
    checked(mount(nullptr, target.c_str(), nullptr, MS_REMOUNT | MS_BIND | flags, nullptr), "restrict " + path);
    addArguments({writable ? "--bind" : "--ro-bind", target, path});
}

long long Jail::counter(const char *file, const char *key) const
{
    return numberAfter(fileContent(m_cgroup + "/" + file), key);
}

std::optional<Jail::Limit> Jail::passedLimit(size_t outputSize) const
{
    const auto limit = [](const char *name, const std::string &what) {
        return Limit{name, "The run was stopped at its " + what + "."};
    };
    if (counter("memory.events", "oom_kill ") > 0)
        return limit("memory", "memory limit of " + inMebibytes(memoryMebibytes));
    if (counter("pids.events", "max ") > 0)
        return limit("processes", "limit of " + std::to_string(mostProcesses) + " processes and threads");
    if (counter("cpu.stat", "usage_usec ") > cpuSeconds * 1'000'000LL)
        return limit("cpu", "CPU limit of " + std::to_string(cpuSeconds) + " s");
    if (outputSize > outputMebibytes * mebibyte)
        return limit("output", "output limit of " + inMebibytes(outputMebibytes));
    if (m_freeDiskAtStart - freeBytes(workFolder) > writtenMebibytes * static_cast<long long>(mebibyte))
        return limit("disk", "disk limit of " + inMebibytes(writtenMebibytes) + " added to " + workFolder);
    if (freeBytes(m_folder + "/tmp") == 0)
        return limit("disk", "disk limit of " + inMebibytes(temporaryMebibytes) + " in /tmp");
    return {};
}

std::optional<Jail::Limit> Jail::watchLeftovers(Clock::time_point deadline) const
{
    long long cpuBefore = -1;
    while (counter("cgroup.events", "populated ") && Clock::now() < deadline) {
        const long long cpu = counter("cpu.stat", "usage_usec ");
        if (std::exchange(cpuBefore, cpu) == cpu || passedLimit(0))
            break;
        std::this_thread::sleep_for(50ms);
    }
    return passedLimit(0);
}

Json Jail::run(const Request &request, const std::vector<std::string> &command, const Environment &environment)
{
    addArguments({"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", workFolder, "--"});
    m_arguments.insert(m_arguments.end(), command.begin(), command.end());
    const Fd input = memoryFile(request.optional<std::string>("stdin").value_or(""));
    const Fd filter = makeSyscallFilter();
    const Fd cgroup(checked(open((m_cgroup + "/cgroup.procs").c_str(), O_WRONLY | O_CLOEXEC), "open the cgroup"));
    const OutputCollector output;
    const OutputCollector errors;
    const Milliseconds timeout = request.timeout(30s);
    const auto deadline = Clock::now() + timeout;
    m_freeDiskAtStart = freeBytes(workFolder);
    Child child({.arguments = m_arguments,
                 .environment = environment,
                 .descriptors = {input.get(), output.writer(), errors.writer(), filter.get()},
                 .cgroup = cgroup.get()});

    std::optional<Limit> limit;
    for (bool ended = false; !ended && !limit && !waitReadable(request.cancellation(), 0ms);) {
        ended = waitReadable(child.ending(), 50ms);
        limit = passedLimit(output.size() + errors.size());
        if (!ended && !limit && Clock::now() >= deadline)
            limit = Limit{"time", "The run was stopped at its time limit of " + inSeconds(timeout) + "."};
    }
    if (!limit && waitReadable(child.ending(), 0ms))
        limit = watchLeftovers(std::min(deadline, Clock::now() + 5s));
    child.killGroup();
    killAll();
    const int status = child.wait();
    request.pause(0ms);
    const BoundedOutput out = output.take();
    const BoundedOutput err = errors.take();
    return {{"stdout", out.text()},
            {"stderr", err.text()},
            {"truncated", out.isTruncated() || err.isTruncated()},
            {"exit", status},
            {"limit", limit ? limit->name : ""},
            {"message", limit ? limit->message : ""}};
}

} // namespace glovebox::helper
