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
        /// One or more arguments.
        Arguments,
    };

    Kind kind = Kind::Flag;
    /// "--name" or "-n,--name" for options, "NAME" for arguments.
    QString names;
    QString help;
    QString valueName;

    static Option flag(const QString &names, const QString &help) { return {Kind::Flag, names, help}; }
    static Option value(const QString &names, const QString &valueName, const QString &help)
    {
        return {Kind::Value, names, help, valueName};
    }
    static Option argument(const QString &name, const QString &help) { return {Kind::Argument, name, help}; }
};

/// A command as the user typed it.
struct Invocation {
    Home home;
    bool json = false;
    /// By the option's last name.
    QMap<QString, QStringList> given;
    /// What follows "--", for a command that takes it.
    QStringList trailing;

    bool has(const QString &name) const { return given.contains(name); }
    QString value(const QString &name) const { return given[name].value(0); }

    Task<Result<std::shared_ptr<RpcClient>>> connect(IfStopped ifStopped) const;
    /// Connects for a command about one sandbox or request, which cannot exist without an engine.
    Task<Result<std::shared_ptr<RpcClient>>> connectAbout(QString what, QString id) const;
    /// A list from the engine; an empty one if no engine runs.
    Task<Result<QJsonArray>> listFromEngine(QString method, QString key) const;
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

Commands agentCommands();
Commands approvalCommands();
Commands demoCommands();
Commands doctorCommands();
Commands engineCommands();
Commands networkCommands();
Commands policyCommands();
Commands sandboxCommands();
Commands sessionCommands();
Commands templateCommands();
Commands transferCommands();

/// Starts Qt, and runs its event loop until the task that `start` returns has ended.
Result<int> runEventLoop(const std::function<Task<Result<int>>()> &start);

bool hasDisplay();

} // namespace glovebox
