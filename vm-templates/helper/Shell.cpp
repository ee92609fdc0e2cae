#include "Shell.h"

#include "Activity.h"
#include "OutputCollector.h"

#include <csignal>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <poll.h>

namespace glovebox::helper {

namespace {

/// What bash reads for one command. The command is a quoted word to `eval`, so no mistake in it can swallow the line
/// that reports its status; and that line stands apart, since some errors discard the rest of theirs. After an
/// unterminated quote, bash's parser needs the empty line to recognise the brace.
std::string scriptFor(std::string_view command)
{
    std::string script = "\\builtin eval -- '";
    for (const char byte : command)
        script += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
    return script + "' </dev/null 63>&-\n\n{ \\builtin echo \"$?\" >&63; } 2>/dev/null\n";
}

pid_t newestProcess()
{
    const std::string load = fileContent("/proc/loadavg");
    return static_cast<pid_t>(numberAfter(load.substr(load.rfind(' ')), " "));
}

/// Kills what the shell has started since process `after`, and spares the earlier jobs and what they start.
void killStartedAfter(pid_t shell, pid_t after)
{
    constexpr int mostRounds = 50;
    bool found = true;
    for (int round = 0; found && round < mostRounds; ++round) {
        std::set<pid_t> all;
        for (const auto &entry : std::filesystem::directory_iterator("/proc"))
            all.insert(static_cast<pid_t>(numberAfter(entry.path().native(), "/proc/")));
        std::set<pid_t> doomed{shell};
        found = false;
        for (auto pid = all.upper_bound(after); pid != all.end(); ++pid) {
            const ProcessState process = processState(*pid);
            const bool isOrphanOfShell = process.parent == 1 && process.session == shell;
            if (process.state != 'Z' && (doomed.contains(process.parent) || isOrphanOfShell))
                found |= doomed.insert(*pid).second;
        }
        for (const pid_t pid : doomed)
            kill(pid, SIGKILL);
    }
}

} // namespace

class Shell::Bash {
public:
    explicit Bash(const Environment &environment)
        : m_child({.arguments = {"bash", "--noprofile", "--norc"},
                   .environment = environment,
                   .descriptors = {m_script.reader.get(), m_output.writer(), m_errors.writer(), m_status.writer.get()}})
    {
        m_script.reader.close();
        // Large enough for any request, so that writing never waits for a shell that has stopped reading.
        fcntl(m_script.writer.get(), F_SETPIPE_SZ, 8 * mebibyte);
        writeAll(m_script.writer.get(), "exec 63>&3 3>&-\n");
    }

    bool hasEnded() const { return waitReadable(m_child.ending(), 0ms); }

    /// Ends the shell and its jobs.
    void stop()
    {
        m_child.killGroup();
        m_child.wait();
    }

    Json run(const Request &request, const std::string &command)
    {
        const pid_t before = newestProcess();
        writeAll(m_script.writer.get(), scriptFor(command));
        pollfd watched[] = {
            {m_status.reader.get(), POLLIN, 0}, {m_child.ending(), POLLIN, 0}, {request.cancellation(), POLLIN, 0}};
        poll(watched, std::size(watched), static_cast<int>(request.timeout(120s).count()));

        const bool finished = watched[0].revents != 0;
        const bool stopped = !finished && !watched[1].revents;
        if (stopped)
            killStartedAfter(m_child.pid(), before);
        const long long status = finished ? numberAfter(readSome(m_status.reader.get(), 64), "") : m_child.wait();
        const BoundedOutput output = m_output.take();
        const BoundedOutput errors = m_errors.take();
        return {{"stdout", output.text()},
                {"stderr", errors.text()},
                {"exit", status},
                {"timedOut", stopped},
                {"truncated", output.isTruncated() || errors.isTruncated()},
                {"restarted", !finished}};
    }

private:
    Pipe m_script = makePipe();
    Pipe m_status = makePipe();
    OutputCollector m_output;
    OutputCollector m_errors;
    Child m_child;
};

Shell::Shell(Environment environment) : m_environment(std::move(environment))
{
    m_environment.insert({{"TERM", "dumb"}, {"PAGER", "cat"}});
}

Shell::~Shell() = default;

std::unique_lock<std::timed_mutex> Shell::takeTurn(const Request &request)
{
    std::unique_lock turn(m_turn, std::defer_lock);
    while (!turn.try_lock_for(100ms))
        request.pause(0ms);
    request.pause(0ms);
    return turn;
}

Reply Shell::run(const Request &request)
{
    const auto command = request.required<std::string>("command");
    if (command.find('\0') != std::string::npos)
        throw badInput("A command cannot hold a NUL character.");
    const auto turn = takeTurn(request);
    const bool wasLost = m_bash && m_bash->hasEnded();
    if (wasLost)
        std::exchange(m_bash, nullptr)->stop();
    if (!m_bash)
        m_bash = std::make_unique<Bash>(m_environment);
    Json result = m_bash->run(request, command);
    if (result["restarted"])
        m_bash.reset();
    if (wasLost)
        result["restarted"] = true;
    return {std::move(result)};
}

Reply Shell::restart(const Request &request)
{
    const auto turn = takeTurn(request);
    if (m_bash)
        std::exchange(m_bash, nullptr)->stop();
    return {};
}

} // namespace glovebox::helper
