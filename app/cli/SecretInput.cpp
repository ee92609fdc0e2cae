#include "SecretInput.h"

#include "InputReader.h"
#include "Output.h"
#include "base/Files.h"
#include "base/Units.h"

#include <QScopeGuard>

#include <termios.h>
#include <unistd.h>

namespace glovebox {

namespace {

Task<Result<QByteArray>> readUnseenLine()
{
    termios shown{};
    tcgetattr(STDIN_FILENO, &shown);
    termios hidden = shown;
    hidden.c_lflag &= ~static_cast<tcflag_t>(ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    const auto restore = qScopeGuard([&shown] { tcsetattr(STDIN_FILENO, TCSANOW, &shown); });
    printNote("Type or paste the value, then press Enter. It is not shown.");
    InputReader input;
    GB_CO_LET(const auto line, co_await input.readLine(MiB));
    co_return line.value_or(QByteArray());
}

} // namespace

Task<Result<QByteArray>> readSecretValue()
{
    Result<QByteArray> bytes;
    if (isatty(STDIN_FILENO) != 0)
        bytes = co_await readUnseenLine();
    else
        bytes = co_await InputReader().readAll(MiB);
    GB_CO_LET(QString text, bytes.and_then(decodeText));
    while (text.endsWith('\n'))
        text.chop(1);
    co_return text.toUtf8();
}

} // namespace glovebox
