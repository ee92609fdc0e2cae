#include "Command.h"

#include "Output.h"
#include "base/Process.h"

#include <QCoreApplication>
#include <QFile>
#include <QJsonArray>
#include <QTimer>

#include <array>
#include <cerrno>

#include <unistd.h>

namespace glovebox {

ExitStatus exitStatusFor(ErrorKind kind)
{
    if (kind == ErrorKind::BadInput || kind == ErrorKind::NotFound)
        return ExitBadInput;
    return kind == ErrorKind::Refused ? ExitRefused : ExitFailed;
}

SshHost Invocation::sshHost() const
{
    return {.destination = host, .mayPrompt = true, .onNote = printNote};
}

Task<Result<std::shared_ptr<RpcClient>>> Invocation::connect(IfStopped ifStopped) const
{
    return host.isEmpty() ? connectToEngine(home, "cli", ifStopped) : connectToHost(sshHost(), "cli", ifStopped);
}

Task<Result<std::shared_ptr<RpcClient>>> Invocation::connectAbout(QString what, QString id) const
{
    const auto engine = co_await connect(IfStopped::Fail);
    if (!engine && engine.error().kind == ErrorKind::NotFound)
        co_return failure(ErrorKind::NotFound, "There is no %1 %2: the engine is not running.", what, inQuotes(id));
    co_return engine;
}

Task<Result<Message>> Invocation::call(QString method, QJsonObject params, RpcOptions options) const
{
    GB_CO_LET(const auto engine, co_await connect(IfStopped::Start));
    co_return co_await engine->call(method, params, options);
}

Task<Result<Message>> Invocation::callAboutSandbox(QString method, QJsonObject params, RpcOptions options) const
{
    params["id"] = value("ID");
    GB_CO_LET(const auto engine, co_await connectAbout("sandbox", value("ID")));
    co_return co_await engine->call(method, params, options);
}

Task<Result<QJsonArray>> Invocation::listFromEngine(QString method, QString key) const
{
    const auto engine = co_await connect(IfStopped::Fail);
    if (!engine)
        co_return engine.error().kind == ErrorKind::NotFound ? Result<QJsonArray>() : Failure(engine.error());
    GB_CO_LET(const Message answer, co_await (*engine)->call(method));
    co_return answer.json[key].toArray();
}

ExitStatus Invocation::conclude(const QJsonObject &result, const QString &line) const
{
    if (json)
        printJson(result);
    else
        printLine(line);
    return ExitDone;
}

Commands clientCommands()
{
    Commands commands;
    for (const auto group : {sandboxCommands, checkpointCommands, agentCommands, approvalCommands, controlCommands,
                             transferCommands, networkCommands, templateCommands, statusCommands})
        std::ranges::move(group(), std::back_inserter(commands));
    return commands;
}

Result<int> runEventLoop(const std::function<Task<Result<int>>()> &start)
{
    int argumentCount = 1;
    std::array<char *, 2> arguments{program_invocation_name, nullptr};
    QCoreApplication application(argumentCount, arguments.data());
    Result<int> result = ExitFailed;
    QTimer::singleShot(0, &application, [&] {
        whenDone(start(), &application, [&result](Result<int> ended) {
            result = std::move(ended);
            QCoreApplication::exit();
        });
    });
    QCoreApplication::exec();
    return result;
}

bool hasDisplay()
{
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
}

Failure becomeWindow(const QStringList &arguments)
{
    return becomeProgram("glovebox-gui", arguments);
}

Failure becomeProgram(const QString &name, const QStringList &arguments)
{
    QByteArrayList words{QFile::encodeName(installedProgram(name))};
    for (const QString &argument : arguments)
        words += QFile::encodeName(argument);
    std::vector<char *> pointers;
    for (QByteArray &word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    execv(pointers.front(), pointers.data());
    return systemFailure("Cannot start " + words.first());
}

} // namespace glovebox
