#include "Processes.h"

#include <array>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

constexpr size_t largestChunk = 256 * kibibyte;

/// A background child may hold the pipe for long. It must neither fill it nor die of SIGPIPE.
void discardRest(Fd pipe)
{
    if (!pipe.isOpen())
        return;
    std::thread([pipe = std::move(pipe)] {
        while (!readSome(pipe.get(), 16 * kibibyte).empty()) {
        }
    }).detach();
}

} // namespace

struct Processes::Process {
    struct Stream {
        const char *name;
        Fd pipe;
        /// What was in the pipe when the process ended, less what has been read since.
        std::optional<size_t> remaining;
    };

    Child child;
    Fd input;
    std::array<Stream, 2> streams;
    bool isTransient = false;
    std::mutex reading;
    std::mutex writing;
};

Reply Processes::start(const Request &request)
{
    Pipe input = request.flag("stdin") ? makePipe() : Pipe();
    Pipe output = makePipe();
    Pipe errors = makePipe();
    fcntl(input.writer.get(), F_SETFL, O_NONBLOCK);
    fcntl(output.reader.get(), F_SETPIPE_SZ, largestChunk);
    const std::shared_ptr<Process> process(new Process{
        .child = Child({.arguments = request.required<std::vector<std::string>>("argv"),
                        .environment = m_environment,
                        .descriptors = {input.reader.get(), output.writer.get(), errors.writer.get()},
                        .asRoot = request.flag("root")}),
        .input = std::move(input.writer),
        .streams = {{{"stdout", std::move(output.reader)}, {"stderr", std::move(errors.reader)}}},
        .isTransient = request.flag("transient"),
    });
    const std::lock_guard lock(m_mutex);
    m_processes[process->child.pid()] = process;
    return {{{"process", process->child.pid()}}};
}

Reply Processes::read(const Request &request)
{
    const auto process = find(request);
    const std::lock_guard lock(process->reading);
    auto &streams = process->streams;
    while (!streams[0].remaining) {
        pollfd watched[] = {{streams[0].pipe.get(), POLLIN, 0},
                            {streams[1].pipe.get(), POLLIN, 0},
                            {process->child.ending(), POLLIN, 0},
                            {request.cancellation(), POLLIN, 0}};
        poll(watched, std::size(watched), -1);
        request.pause(0ms);
        if (watched[2].revents) {
            for (Process::Stream &stream : streams)
                stream.remaining = bytesWaiting(stream.pipe.get());
        } else if (watched[0].revents || watched[1].revents) {
            // The streams take turns, so that a flood on one does not hold back the other.
            if (watched[1].revents)
                std::swap(streams[0], streams[1]);
            if (std::string data = readSome(streams[0].pipe.get(), largestChunk); !data.empty())
                return {{{"stream", streams[0].name}}, std::move(data)};
            streams[0].pipe.close();
        }
    }
    for (Process::Stream &stream : streams) {
        const size_t size = std::min({*stream.remaining, bytesWaiting(stream.pipe.get()), largestChunk});
        *stream.remaining -= size;
        if (size > 0)
            return {{{"stream", stream.name}}, readSome(stream.pipe.get(), size)};
    }
    for (Process::Stream &stream : streams)
        discardRest(std::move(stream.pipe));
    return {{{"exit", finish(request, *process, false)}}};
}

Reply Processes::write(const Request &request)
{
    const auto process = find(request);
    const std::lock_guard lock(process->writing);
    std::string_view data = request.blob();
    while (!data.empty() && process->input.isOpen()) {
        pollfd watched[] = {{process->input.get(), POLLOUT, 0},
                            {process->child.ending(), POLLIN, 0},
                            {request.cancellation(), POLLIN, 0}};
        poll(watched, std::size(watched), -1);
        request.pause(0ms);
        const ssize_t count = ::write(process->input.get(), data.data(), data.size());
        if (count > 0)
            data.remove_prefix(static_cast<size_t>(count));
        else if (errno != EAGAIN || watched[1].revents)
            process->input.close();
    }
    if (request.flag("close"))
        process->input.close();
    return {{{"closed", !process->input.isOpen()}}};
}

Reply Processes::kill(const Request &request)
{
    finish(request, *find(request), true);
    return {};
}

void Processes::endTransient()
{
    const std::lock_guard lock(m_mutex);
    for (const auto &[id, process] : m_processes) {
        if (process->isTransient)
            process->child.killGroup();
    }
}

std::shared_ptr<Processes::Process> Processes::find(const Request &request)
{
    const int id = request.required<int>("process");
    const std::lock_guard lock(m_mutex);
    const auto found = m_processes.find(id);
    if (found == m_processes.end())
        throw Problem("There is no process " + std::to_string(id) + ".", "not_found");
    return found->second;
}

int Processes::finish(const Request &request, Process &process, bool killFirst)
{
    std::unique_lock lock(m_mutex);
    m_processes.erase(request.required<int>("process"));
    if (killFirst) {
        process.child.killGroup();
        lock.unlock();
        waitReadable(process.child.ending(), 1h);
        lock.lock();
    }
    return process.child.wait();
}

} // namespace glovebox::helper
