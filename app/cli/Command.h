#pragma once

#include "client/EngineConnection.h"

#include <QMap>
#include <QStringList>

#include <vector>

namespace glovebox {

enum ExitStatus { ExitDone = 0, ExitFailed = 1, ExitBadInput = 2, ExitRefused = 3 };

ExitStatus exitStatusFor(ErrorKind kind);

struct Option {
    enum class Kind {
        Flag,
        Value,
        /// A value that can be given several times.
        Values,
        Argument,
        OptionalArgument,
        /// One or more arguments.
        Arguments,
        OptionalArguments,
    };

    Kind kind = Kind::Flag;
    /// "--name" or "-n,--name" for options, "NAME" for arguments.
    QString names;
    QString help;
    QString valueName;

    bool takesManyArguments() const { return kind == Kind::Arguments || kind == Kind::OptionalArguments; }

    static Option flag(const QString &names, const QString &help) { return {Kind::Flag, names, help}; }
    static Option value(const QString &names, const QString &valueName, const QString &help)
    {
        return {Kind::Value, names, help, valueName};
    }
    static Option argument(const QString &name, const QString &help) { return {Kind::Argument, name, help}; }
    static Option sandbox() { return argument("ID", "The sandbox"); }
    static Option session() { return argument("SESSION", "A session's id, or a session file"); }
};

/// A command as the user typed it.
struct Invocation {
    Home home;
    bool json = false;
    /// By the option's last name.
    QMap<QString, QStringList> given;
    /// What follows "--", for a command that takes it.
    QStringList trailing;
    /// The machine that --host names; empty for this one.
    QString host;

    bool has(const QString &name) const { return given.contains(name); }
    QString value(const QString &name) const { return given[name].value(0); }

    SshHost sshHost() const;
    /// What makes another `glovebox` command act on the same machine.
    QStringList hostArguments() const { return host.isEmpty() ? QStringList() : QStringList{"--host", host}; }

    Task<Result<std::shared_ptr<RpcClient>>> connect(IfStopped ifStopped) const;
    /// Connects for a command about one sandbox or request, which cannot exist without an engine.
    Task<Result<std::shared_ptr<RpcClient>>> connectAbout(QString what, QString id) const;
    /// One call, to an engine that is started if need be.
    Task<Result<Message>> call(QString method, QJsonObject params = {}, RpcOptions options = {}) const;
    /// One call about the sandbox that the argument ID names.
    Task<Result<Message>> callAboutSandbox(QString method, QJsonObject params = {}, RpcOptions options = {}) const;
    /// A list from the engine; an empty one if no engine runs.
    Task<Result<QJsonArray>> listFromEngine(QString method, QString key) const;

    /// Prints `result` with --json, and else `line`.
    ExitStatus conclude(const QJsonObject &result, const QString &line) const;
};

struct Command {
    QString name;
    QString help;
    std::vector<Option> options;
    /// Returns the exit status.
    Task<Result<int>> (*run)(Invocation) = nullptr;
    /// Instead of `run`, for a command that forks or changes its account: it runs before Qt starts any thread.
    Result<int> (*runAlone)(const Invocation &) = nullptr;
    bool takesTrailing = false;
    std::vector<Command> subcommands;
};

using Commands = std::vector<Command>;

// The commands that mostly talk to the engine. The others are in tools/Tools.h.
Commands agentCommands();
Commands approvalCommands();
Commands checkpointCommands();
Commands controlCommands();
Commands networkCommands();
Commands sandboxCommands();
Commands statusCommands();
Commands templateCommands();
Commands transferCommands();
Command secretCommand();

/// All of those.
Commands clientCommands();

/// Starts Qt, and runs its event loop until the task that `start` returns has ended.
Result<int> runEventLoop(const std::function<Task<Result<int>>()> &start);

bool hasDisplay();

/// Replaces this process with a program of this installation, and returns only if that fails.
Failure becomeProgram(const QString &name, const QStringList &arguments);
Failure becomeWindow(const QStringList &arguments);

} // namespace glovebox
