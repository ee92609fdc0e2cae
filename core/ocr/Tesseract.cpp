#include "ocr/Tesseract.h"

#include "base/Process.h"
#include "rpc/Message.h"

#include <QFile>

#include <array>
#include <csignal>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace glovebox {

Tesseract::~Tesseract()
{
    if (m_process > 0) {
        kill(m_process, SIGKILL);
        waitpid(m_process, nullptr, 0);
    }
}

Result<> Tesseract::start()
{
    GB_LET(auto ends, socketPair(SOCK_STREAM));
    const timeval timeout{.tv_sec = 60};
    setsockopt(ends.first.number(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    QByteArray program = QFile::encodeName(installedProgram("glovebox-ocr"));
    // Tesseract's OpenMP threads spin against the VMs, and make one line many times slower.
    QByteArrayList variables{"OMP_THREAD_LIMIT=1"};
    for (const char *name : {"LD_LIBRARY_PATH", "TESSDATA_PREFIX"}) {
        if (qEnvironmentVariableIsSet(name))
            variables += name + ('=' + qgetenv(name));
    }
    const std::array<char *, 2> arguments{program.data()};
    std::array<char *, 4> environment{};
    std::ranges::transform(variables, environment.begin(), [](QByteArray &one) { return one.data(); });

    // Not QProcess, which belongs to one thread.
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends.second.number(), STDIN_FILENO);
    const int problem = posix_spawn(&m_process, arguments[0], &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    errno = problem;
    if (problem != 0)
        return systemFailure("Cannot start glovebox-ocr, which belongs beside glovebox");
    m_socket = std::move(ends.first);
    return {};
}

QJsonObject Tesseract::read(const QString &language, const QImage &line)
{
    const Message question{{{"language", language}, {"width", line.width()}, {"stride", line.bytesPerLine()}},
                           QByteArray(reinterpret_cast<const char *>(line.constBits()), line.sizeInBytes())};
    const Result<Message> answer = askBlocking(m_socket.number(), question);
    if (!answer)
        m_socket = Descriptor();
    return answer.value_or(Message()).json;
}

} // namespace glovebox
