#include "Session.h"

#include "Request.h"
#include "XConnection.h"

#include <csignal>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

constexpr uint32_t backgroundColour = 0x3d5a73;

void prepareScreen(const XConnection &x)
{
    xcb_change_window_attributes(x.get(), x.root(), XCB_CW_BACK_PIXEL, &backgroundColour);
    xcb_clear_area(x.get(), false, x.root(), 0, 0, 0, 0);
    // With autorepeat, a release that a busy guest sees late would type the character many times.
    x.setAutorepeat(false);
}

void runClients(const Child &server, const Environment &environment, const std::vector<std::string> &commands)
{
    const XConnection x;
    prepareScreen(x);
    const Fd log(open("/var/log/session.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
    const auto start = [&](std::vector<std::string> arguments) {
        return Child({std::move(arguments), environment, {-1, log.get(), log.get()}});
    };
    const Child manager = start({"openbox", "--sm-disable"});
    while (x.property(x.root(), "_NET_SUPPORTING_WM_CHECK").empty()) {
        if (waitReadable(manager.ending(), 20ms))
            throw Problem("The window manager did not start: " + fileContent("/var/log/session.log"));
    }
    for (const std::string &command : commands)
        start({"sh", "-c", command});
    for (pid_t ended = 0; ended != server.pid() && ended != manager.pid();)
        ended = checked(wait(nullptr), "wait for the desktop");
}

} // namespace

void runSession(const Environment &environment, const std::vector<std::string> &commands)
{
    Pipe listening = makePipe();
    Child server({.arguments = {"/usr/lib/xorg/Xorg", ":0", "vt1", "-displayfd", "3", "-noreset", "-nolisten", "tcp"},
                  .environment = desktopEnvironment({}),
                  .descriptors = {-1, -1, -1, listening.writer.get()},
                  .asRoot = true});
    listening.writer.close();
    if (readUpTo(listening.reader.get(), 2).empty())
        throw Problem("The X server did not start: " + fileContent("/var/log/Xorg.0.log"));
    logLine("The X server is up.");
    try {
        runClients(server, environment, commands);
    } catch (const Problem &problem) {
        logLine(problem.what());
    }
    if (!waitReadable(server.ending(), 0ms))
        kill(server.pid(), SIGTERM);
    waitReadable(server.ending(), 5s);
}

} // namespace glovebox::helper
