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
constexpr auto serverLog = "/run/xorg/Xorg.0.log";

void prepareScreen(const XConnection &x)
{
    xcb_change_window_attributes(x.get(), x.root(), XCB_CW_BACK_PIXEL, &backgroundColour);
    xcb_clear_area(x.get(), false, x.root(), 0, 0, 0, 0);
    // With autorepeat, a release that a busy guest sees late would type the character many times.
    x.setAutorepeat(false);
}

void runClients(const Child &server, const SessionPlan &plan)
{
    const XConnection x;
    const Fd log(open("/var/log/session.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
    const auto start = [&](std::vector<std::string> arguments) {
        return Child({std::move(arguments), plan.environment, {-1, log.get(), log.get()}});
    };
    if (!plan.keyboard.empty() && start({"setxkbmap", "-layout", plan.keyboard}).wait() != 0)
        throw Problem("The keyboard layout was not set: " + fileContent("/var/log/session.log"));
    prepareScreen(x);
    const Child manager = start({"openbox", "--sm-disable"});
    while (x.property(x.root(), "_NET_SUPPORTING_WM_CHECK").empty()) {
        if (waitReadable(manager.ending(), 20ms))
            throw Problem("The window manager did not start: " + fileContent("/var/log/session.log"));
    }
    for (const std::string &command : plan.commands)
        start({"sh", "-c", command});
    for (pid_t ended = 0; ended != server.pid() && ended != manager.pid();)
        ended = checked(wait(nullptr), "wait for the desktop");
}

} // namespace

void runSession(const SessionPlan &plan)
{
    Pipe listening = makePipe();
    // As the user, since it attaches the memory that the user's programs share with it. Only root could take the
    // console for itself, hence -sharevts.
    Child server({.arguments = {"/usr/lib/xorg/Xorg", ":0", "vt1", "-sharevts", "-logfile", serverLog, "-displayfd",
                                "3", "-noreset", "-nolisten", "tcp"},
                  .environment = desktopEnvironment({}),
                  .descriptors = {-1, -1, -1, listening.writer.get()},
                  .group = displayGroup});
    listening.writer.close();
    if (readUpTo(listening.reader.get(), 2).empty())
        throw Problem("The X server did not start: " + fileContent(serverLog));
    logLine("The X server is up.");
    try {
        runClients(server, plan);
    } catch (const Problem &problem) {
        logLine(problem.what());
    }
    if (!waitReadable(server.ending(), 0ms))
        kill(server.pid(), SIGTERM);
    waitReadable(server.ending(), 5s);
}

} // namespace glovebox::helper
