#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QJsonObject>
#include <QProcess>

namespace glovebox {

/// glovebox-runner, which alone reads the model's key. It ends with this object.
class RunnerProcess {
public:
    RunnerProcess();
    ~RunnerProcess();
    RunnerProcess(const RunnerProcess &) = delete;
    RunnerProcess &operator=(const RunnerProcess &) = delete;

    /// Its `ready` event, or why it cannot use the chosen model.
    Task<Result<QJsonObject>> start(QJsonObject choice);
    void send(const QJsonObject &order);
    /// Nothing once it has ended.
    Task<std::optional<QJsonObject>> nextEvent();

private:
    Notifier m_changed;
    QProcess m_process;
};

} // namespace glovebox
