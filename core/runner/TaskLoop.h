#pragma once

#include "runner/Budget.h"
#include "runner/History.h"
#include "runner/ModelService.h"

namespace glovebox {

/// Lets one model work one sandbox, for a person who can speak at any time.
class TaskLoop {
public:
    /// Gets the events that docs/tasks.md lists.
    using Listener = std::function<void(const QJsonObject &event)>;

    /// `service` and `sandbox` outlive it.
    TaskLoop(Model model, TaskLimits limits, ModelService *service, SandboxClient *sandbox, Listener listener);

    /// A task, a remark on the way, or an answer.
    void say(const QString &text);
    /// Ends the work at once. The conversation can go on.
    void stop();
    void setWaitingForPerson(bool isWaiting) { m_budget.setWaitingForPerson(isWaiting); }

    /// Works whenever the person has spoken, until it is at rest with `over` cancelled.
    Task<> serve(CancelToken over);

private:
    Task<Result<Reply>> work();
    Task<Result<>> meetSandbox();
    Task<Result<>> hearPerson();
    Task<Result<Reply>> askModel();
    Task<Result<>> record(QString words);
    Task<Result<>> carryOut(Reply reply);
    Task<> conclude(Result<Reply> last);
    QJsonObject claimOf(const QString &kind, const QString &text) const;
    void report(const QString &event, QJsonObject fields) const;

    Model m_model;
    ModelService *m_service;
    SandboxClient *m_sandbox;
    Listener m_listener;
    Budget m_budget;
    std::unique_ptr<Protocol> m_protocol;
    std::unique_ptr<History> m_history;
    QStringList m_unheard;
    /// The person has spoken since the work began, and has not stopped it since.
    bool m_isWanted = false;
    bool m_isWorking = false;
    Notifier m_spoken;
    CancelToken m_stop;
    /// Ends only the step that is being performed.
    CancelToken m_withdraw;
    int m_steps = 0;
    int m_unreadableInARow = 0;
    /// The model's service gave no answer to the last request.
    bool m_hasOutage = false;
    Spending m_total;
    /// What the log does not have yet.
    std::optional<Spending> m_unrecorded;
};

} // namespace glovebox
