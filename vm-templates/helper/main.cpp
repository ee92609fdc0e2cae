// The guest's first process. It boots the system, then keeps two children alive: the desktop session, and the server
// that answers the host.

#include "Activity.h"
#include "Boot.h"
#include "Browser.h"
#include "Editor.h"
#include "Forward.h"
#include "Input.h"
#include "Journal.h"
#include "Processes.h"
#include "Renewal.h"
#include "Rest.h"
#include "RunCode.h"
#include "Server.h"
#include "Services.h"
#include "Session.h"
#include "Shell.h"
#include "Transfers.h"
#include "Trust.h"
#include "accessibility/Tree.h"

#include <csignal>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

using namespace glovebox::helper;

namespace {

/// What needs no more than the desktop user's rights.
Methods commonMethods(Desktop *desktop, Processes *processes, const Environment &environment)
{
    // Requests run on threads that are never joined, so what serves them is never destroyed.
    auto *input = new Input(*desktop);
    auto *shell = new Shell(environment);
    return {
        {"idle", [](const Request &request) { return Reply{{{"idle", waitUntilIdle(request, request.timeout(1s))}}}; }},
        {"input.type", std::bind_front(&Input::type, input)},
        {"input.key", std::bind_front(&Input::key, input)},
        {"input.button", std::bind_front(&Input::button, input)},
        {"input.repeat", std::bind_front(&Input::repeat, input)},
        {"process.start", std::bind_front(&Processes::start, processes)},
        {"process.read", std::bind_front(&Processes::read, processes)},
        {"process.write", std::bind_front(&Processes::write, processes)},
        {"process.kill", std::bind_front(&Processes::kill, processes)},
        {"shell.run", std::bind_front(&Shell::run, shell)},
        {"shell.restart", std::bind_front(&Shell::restart, shell)},
        {"editor", std::bind_front(&Editor::handle, new Editor)},
        {"forward", forwardPort},
        {"files.list", listFiles},
        {"files.read", readFilePart},
        {"files.write", writeFilePart},
        {"clipboard.read", std::bind_front(readClipboard, environment)},
        {"clipboard.write", std::bind_front(writeClipboard, environment)},
    };
}

void serve(int channel, int accessibilityBus, const Environment &environment)
{
    auto *desktop = new Desktop;
    auto *browser = new Browser(desktop, environment);
    auto *journal = new Journal;
    auto *processes = new Processes(environment);
    auto *tree = new Tree(desktop, accessibilityBus);
    const auto thaw = [journal, processes](const Request &request) {
        // What happened before the VM was saved belongs to another time, or to a person who had taken over.
        if (request.flag("restored")) {
            journal->report(request);
            processes->endTransient();
        }
        return thawSystem(request);
    };
    Methods methods{
        {"ready", std::bind_front(&Desktop::ready, desktop)},
        {"report", std::bind_front(&Journal::report, journal)},
        {"rest", std::bind_front(awaitRest, desktop)},
        {"focus", std::bind_front(&Desktop::focus, desktop)},
        {"freeze", freezeSystem},
        {"thaw", thaw},
        {"clock", setClock},
        {"input.sync", std::bind_front(&Desktop::sync, desktop)},
        {"browser.focus", std::bind_front(&Browser::focus, browser)},
        {"browser.prepare", std::bind_front(&Browser::prepare, browser)},
        {"browser.open", std::bind_front(&Browser::open, browser)},
        {"tree.read", std::bind_front(&Tree::read, tree)},
        {"tree.at", std::bind_front(&Tree::at, tree)},
        {"tree.locate", std::bind_front(&Tree::locate, tree)},
        {"tree.password", std::bind_front(&Tree::password, tree)},
        {"tree.address", std::bind_front(&Tree::address, tree)},
        {"code.run", std::bind_front(runCode, environment)},
        {"trust", trustAuthority},
    };
    methods.merge(commonMethods(desktop, processes, environment));
    (new Server(channel, std::move(methods)))->run();
}

struct Service {
    std::string name;
    std::function<void()> run;
    pid_t pid = 0;

    void start(Milliseconds delay)
    {
        pid = checked(fork(), "start the " + name);
        if (pid != 0)
            return;
        try {
            std::this_thread::sleep_for(delay);
            run();
        } catch (const std::exception &error) {
            logLine(error.what());
        }
        _exit(1);
    }
};

[[noreturn]] void runSystem()
{
    const Json settings = Json::parse(fileContent("/session.json"));
    const Environment environment = desktopEnvironment(settings.at("environment"));
    logLine("The kernel is up.");
    bootSystem();
    logLine("The system is up.");
    signal(SIGPIPE, SIG_IGN);

    const int accessibilityBus = openAccessibilityBus();
    // The settings of a saved template may be older than these keys.
    startServices(environment, settings.value("services", std::vector<std::string>()));
    const SessionPlan plan{environment, settings.at("start"), settings.value("keyboard", "")};
    Service session{"desktop", [&] { runSession(plan); }};
    session.start(0ms);
    // Held here, so that requests wait for the next server if one dies.
    const int channel = openHostChannel();
    Service server{"server", [&] { serve(channel, accessibilityBus, environment); }};
    server.start(0ms);
    for (;;) {
        const pid_t ended = wait(nullptr);
        for (Service *service : {&session, &server}) {
            if (service->pid == ended) {
                logLine("The " + service->name + " ended, and starts again.");
                service->start(500ms);
            }
        }
    }
}

/// In a system that was made elsewhere, as an ordinary user. It offers only what that user can do.
[[noreturn]] void serveSession()
{
    if (geteuid() == 0)
        throw Problem("Run --session as the desktop's user, and not as root.");
    signal(SIGPIPE, SIG_IGN);
    Environment environment;
    for (char **variable = environ; *variable; ++variable) {
        const std::string text = *variable;
        if (const size_t equals = text.find('='); equals != std::string::npos)
            environment[text.substr(0, equals)] = text.substr(equals + 1);
    }
    const int channel = openHostChannel();
    Methods methods = commonMethods(new Desktop, new Processes(environment), environment);
    methods["freeze"] = [](const Request &request) {
        if (request.flag("disk"))
            sync();
        return Reply();
    };
    methods["thaw"] = [](const Request &) { return Reply(); };
    (new Server(channel, std::move(methods)))->run();
}

} // namespace

int main(int argc, char **argv)
{
    try {
        if (getpid() != 1 && argc == 2 && std::string_view(argv[1]) == "--session")
            serveSession();
        if (getpid() != 1)
            throw Problem(
                "This program is the first process of a Glovebox guest, or with --session serves an imported one.");
        runSystem();
    } catch (const std::exception &error) {
        logLine(error.what());
    }
    return 1;
}
