#pragma once

#include "Command.h"
#include "TypedDecision.h"
#include "task/RunnerProcess.h"

namespace glovebox {

/// Stands between a person and a runner: shows its steps and its sandbox's cards, and passes on what is typed.
class TaskConsole : public std::enable_shared_from_this<TaskConsole> {
public:
    TaskConsole(Invocation invocation, std::shared_ptr<RpcClient> engine, std::shared_ptr<RunnerProcess> runner,
                QJsonObject sandbox);

    /// Until the runner has no more to do. The exit status is that of its last ending.
    Task<Result<int>> converse(QString task);

private:
    Task<> takeInput();
    Task<Result<>> takeLine(QString line);
    Task<Result<>> say(QString text);
    void watchSandbox(const QJsonObject &listing);
    bool canDecideHere() const;
    void showCards(const QJsonObject &queue);
    void show(const QJsonObject &event) const;

    Invocation m_invocation;
    std::shared_ptr<RpcClient> m_engine;
    std::shared_ptr<RunnerProcess> m_runner;
    QJsonObject m_sandbox;
    ShownCards m_shown;
    bool m_isWaiting = false;
    CancelToken m_done;
};

} // namespace glovebox
