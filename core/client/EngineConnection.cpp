#include "client/EngineConnection.h"

#include "base/Clock.h"
#include "base/Lineage.h"
#include "base/Process.h"
#include "client/SshLink.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"

#include <QFile>
#include <QJsonArray>

#include <unistd.h>

namespace glovebox {

namespace {

constexpr Milliseconds engineTimeout = 60s;

Task<Result<Message>> sayHello(std::shared_ptr<RpcClient> engine, QString client)
{
    // An engine on another machine cannot find this out for itself.
    const Lineage lineage = Lineage::of(getpid());
    const QJsonObject params{{"protocol", operatorProtocolVersion},
                             {"client", client},
                             {"ancestors", QJsonArray::fromStringList(lineage.ancestors)},
                             {"starter", lineage.starter}};
    co_return co_await engine->call("hello", params, {.timeout = engineTimeout});
}

} // namespace

Task<Result<std::unique_ptr<QLocalSocket>>> openOperatorSocket(Home home, IfStopped ifStopped)
{
    if (QFile::exists(agentSocketPath))
        co_return connectToSocket(agentSocketPath);
    const Milliseconds deadline = uptime() + engineTimeout;
    auto socket = connectToSocket(home.operatorSocket());
    // A loop, since the engine that holds the lock may be on its way up or on its way out.
    while (!socket && socket.error().kind == ErrorKind::NotFound) {
        if (ifStopped == IfStopped::Fail)
            co_return failure(ErrorKind::NotFound, "The engine is not running.");
        if (uptime() > deadline)
            co_return failure("The engine did not start. See %1.", home.engineLog());
        const auto started = co_await runProgram(installedProgram("glovebox"), {"serve", "--on-demand"}, engineTimeout);
        if (!started)
            co_return failure("Cannot start the engine. %1", lastGloveboxError(started.error().message));
        socket = connectToSocket(home.operatorSocket());
        if (!socket)
            co_await sleepFor(200ms);
    }
    co_return std::move(socket);
}

Task<Result<std::shared_ptr<RpcClient>>> connectToEngine(Home home, QString client, IfStopped ifStopped)
{
    // An engine on its way out takes a connection and drops it. Nothing has been asked of it by then.
    constexpr int lastTry = 5;
    for (int number = 1;; ++number) {
        GB_CO_LET(auto socket, co_await openOperatorSocket(home, ifStopped));
        auto engine = std::make_shared<RpcClient>(std::move(socket), largestOperatorMessage);
        const Result<Message> hello = co_await sayHello(engine, client);
        if (hello || engine->isOpen() || number == lastTry)
            co_return hello.map([&engine](const Message &) { return engine; });
        co_await sleepFor(100ms);
    }
}

Task<Result<std::shared_ptr<RpcClient>>> connectToHost(SshHost host, QString client, IfStopped ifStopped)
{
    const QStringList arguments = ifStopped == IfStopped::Start ? QStringList{"--start"} : QStringList();
    GB_CO_LET(const auto link, co_await SshLink::open(host, arguments));
    // The deleter holds the link, so ssh ends with the client.
    const std::shared_ptr<RpcClient> engine(new RpcClient(link->takeSocket(), largestOperatorMessage),
                                            [link](RpcClient *ended) { delete ended; });
    const Result<Message> hello = co_await sayHello(engine, client);
    if (!hello)
        co_return failure("%1: %2", host.destination, hello.error().message);
    link->compareVersion(hello->json["version"].toString());
    co_return engine;
}

} // namespace glovebox
