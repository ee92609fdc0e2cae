#include "client/EngineConnection.h"

#include "base/Clock.h"
#include "base/Process.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"

#include <QCoreApplication>

namespace glovebox {

Task<Result<std::shared_ptr<RpcClient>>> connectToEngine(Home home, QString client, IfStopped ifStopped)
{
    constexpr Milliseconds patience = 60s;
    const Milliseconds deadline = uptime() + patience;
    auto socket = connectToSocket(home.operatorSocket());
    // A loop, since the engine that holds the lock may be on its way up or on its way out.
    while (!socket && socket.error().kind == ErrorKind::NotFound) {
        if (ifStopped == IfStopped::Fail)
            co_return failure(ErrorKind::NotFound, "The engine is not running.");
        if (uptime() > deadline)
            co_return failure("The engine did not start. See %1.", home.engineLog());
        const auto started = co_await runProgram(installedProgram("glovebox"), {"serve", "--on-demand"}, patience);
        if (!started)
            co_return failure("Cannot start the engine. %1", started.error().message.section("glovebox: ", -1));
        socket = connectToSocket(home.operatorSocket());
        if (!socket)
            co_await sleepFor(200ms);
    }
    if (!socket)
        co_return Failure(socket.error());

    auto engine = std::make_shared<RpcClient>(std::move(*socket), largestOperatorMessage);
    GB_CO_TRY(co_await engine->call("hello", {{"protocol", operatorProtocolVersion}, {"client", client}},
                                    {.timeout = patience}));
    co_return engine;
}

QString installedProgram(const QString &name)
{
    return QCoreApplication::applicationDirPath() + '/' + name;
}

} // namespace glovebox
