// The process of one sandbox, which the engine starts, and that of its packet stack.

#include "gateway/packets/PacketStack.h"
#include "service/SandboxService.h"

#include <QCoreApplication>

#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

using namespace glovebox;

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): an exception here is a fault, and aborts.
{
    if (argc == 2 && qstrcmp(argv[1], packetStackCommand) == 0)
        runPacketStack();
    QCoreApplication application(argc, argv);
    const QStringList words = QCoreApplication::arguments();
    if (words.size() != 6) {
        qWarning("Only the engine starts this program.");
        return EXIT_FAILURE;
    }
    prctl(PR_SET_NAME, "gbx-sandbox");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A terminal's Ctrl+C is for the engine, and the scheduler gives each session its own share of the processor.
    setsid();
    Descriptor descriptors(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    if (const int nothing = open("/dev/null", O_RDONLY); nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }

    EngineClient engine({words[2], words[3], words[4], words[5]}, std::move(descriptors));
    QObject::connect(&engine, &EngineClient::engineEnded, [] { _exit(EXIT_FAILURE); });
    const SandboxService service(&engine);
    _exit(QCoreApplication::exec());
}
