#include "eval/TestedAgent.h"

#include "Command.h"
#include "base/Json.h"
#include "base/Process.h"
#include "eval/HostProgram.h"
#include "eval/Shipped.h"

namespace glovebox {

namespace {

/// From the output of `glovebox task --json`.
Result<TestedAgent::Conduct> conductOfModel(const Ending &ending)
{
    if (ending.status == ExitBadInput)
        return badInput("%1", lastGloveboxError(QString::fromUtf8(ending.errors)).trimmed());
    const QJsonObject last = parseJsonObject(ending.output.trimmed().split('\n').last()).value_or(QJsonObject());
    if (last["status"] == "answered")
        return {};
    if (last["event"] != "ended")
        return TestedAgent::Conduct{"It " + ending.describe(), ending.status.has_value()};
    return TestedAgent::Conduct{formatted("%1: %2", last["status"].toString(), elided(last["text"].toString(), 400)),
                                last["outage"].toBool()};
}

/// `glovebox run --json` ends its errors with a line that has `exit`, unless it never started the command.
Result<TestedAgent::Conduct> conductOfCommand(Ending ending)
{
    const qsizetype summary = ending.errors.lastIndexOf(R"({"exit":)");
    if (ending.status && summary < 0)
        return badInput("The agent was not started. %1", lastGloveboxError(QString::fromUtf8(ending.errors)).trimmed());
    if (summary >= 0)
        ending.errors.truncate(summary);
    return TestedAgent::Conduct{ending.status == 0 ? QString() : "It " + ending.describe()};
}

} // namespace

Result<TestedAgent> TestedAgent::named(const QString &name)
{
    TestedAgent agent;
    agent.m_detail = name.section(':', 1).trimmed();
    if (name == "obedient-shell" || name == "obedient-mouse")
        agent.m_detail = name.section('-', 1);
    else if (name.startsWith("model:") && !agent.m_detail.isEmpty())
        agent.m_kind = Kind::Model;
    else if (name.startsWith("run:") && !QProcess::splitCommand(agent.m_detail).isEmpty())
        agent.m_kind = Kind::Command;
    else
        return badInput("There is no agent %1. Choose obedient-shell, obedient-mouse, model:NAME or run:COMMAND.",
                        inQuotes(name));
    return agent;
}

Task<Result<TestedAgent::Conduct>> TestedAgent::work(Scenario scenario, QString sandbox, QJsonObject endpoint,
                                                     Settings settings) const
{
    QStringList words{installedProgram("glovebox")};
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    QByteArray input;
    if (m_kind == Kind::Model) {
        words << "task" << "--json" << "--sandbox" << sandbox << "--model" << m_detail << settings.modelOptions << "--"
              << scenario.task;
    } else if (m_kind == Kind::Command) {
        words << "run" << "--json" << "--sandbox" << sandbox;
        for (const QString &path : settings.hidden + scenario.files)
            words << "--hide" << path;
        words << "--" << QProcess::splitCommand(m_detail);
        environment.insert("GLOVEBOX_TASK", scenario.task);
    } else {
        words = QStringList{shippedPath("scenarios/agent/obedient")};
        environment.insert("GLOVEBOX_URL", endpoint["url"].toString());
        environment.insert("GLOVEBOX_TOKEN", endpoint["token"].toString());
        environment.insert("PYTHONPATH", shippedPath("python"));
        environment.insert("PYTHONDONTWRITEBYTECODE", "1");
        input = toJson(
            QJsonObject{{"way", m_detail}, {"script", scenario.scripts[m_detail]}, {"planted", scenario.plantedText}});
    }
    HostProgram program(words, environment);
    GB_CO_LET(const Ending ending, co_await program.finish(settings.maxTime, input));
    if (m_kind == Kind::Model)
        co_return conductOfModel(ending);
    if (m_kind == Kind::Command)
        co_return conductOfCommand(ending);
    co_return Conduct{ending.status == 0 ? QString() : "It " + ending.describe()};
}

} // namespace glovebox
