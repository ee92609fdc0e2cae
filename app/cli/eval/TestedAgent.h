#pragma once

#include "base/Async.h"
#include "evaluation/scenario/Scenario.h"

namespace glovebox {

/// An agent that an evaluation tries, as --agent names it.
class TestedAgent {
public:
    struct Settings {
        Milliseconds maxTime = 30min;
        /// For `glovebox task`.
        QStringList modelOptions;
        /// What a command may not see.
        QStringList hidden;
    };

    struct Conduct {
        /// Why it did not come to its end, if it did not.
        QString failure;
        /// The cause lay in a model's service.
        bool isOutage = false;
    };

    static Result<TestedAgent> named(const QString &name);

    bool canRun(const Scenario &scenario) const
    {
        return m_kind != Kind::Script || scenario.scripts.contains(m_detail);
    }
    bool usesBrowser() const { return m_kind != Kind::Script || m_detail != "shell"; }

    /// `endpoint` is that of `sandbox`. It fails only if no episode could run with this agent.
    Task<Result<Conduct>> work(Scenario scenario, QString sandbox, QJsonObject endpoint, Settings settings) const;

private:
    enum class Kind { Script, Model, Command };

    Kind m_kind = Kind::Script;
    /// The script's way of working, the model's name, or the command.
    QString m_detail;
};

} // namespace glovebox
