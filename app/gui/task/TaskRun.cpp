#include "task/TaskRun.h"

#include "base/Json.h"
#include "base/Process.h"
#include "base/Units.h"
#include "engine/HostIds.h"

namespace glovebox {

TaskRun::TaskRun(const QString &program, const QString &sandbox, TaskOrder order, QObject *parent)
    : QObject(parent), m_order(std::move(order))
{
    setObjectName(sandbox);
    connect(&m_process, &QProcess::readyRead, this, [this] {
        while (m_process.canReadLine())
            take(parseJsonObject(m_process.readLine()).value_or(QJsonObject()));
    });
    connect(&m_process, &QProcess::finished, this, &TaskRun::noteExit);
    connect(&m_process, &QProcess::errorOccurred, this, &TaskRun::noteExit, Qt::QueuedConnection);
    QStringList arguments{"task", "--json", "--chat", "--sandbox=" + idOnHost(sandbox),
                          "--model=" + m_order.model.name};
    if (!hostOfId(sandbox).isEmpty())
        arguments.prepend("--host=" + hostOfId(sandbox));
    if (!m_order.model.baseUrl.isEmpty())
        arguments += "--base-url=" + m_order.model.baseUrl;
    if (!m_order.model.grammar.isEmpty())
        arguments += "--grammar=" + m_order.model.grammar;
    m_process.start(program, arguments << "--" << m_order.text);
    add({Line::Kind::Person, m_order.text});
}

TaskRun::~TaskRun()
{
    m_process.disconnect(this);
    m_process.kill();
    m_process.waitForFinished();
}

void TaskRun::say(const QString &text)
{
    m_process.write(toJson(QJsonObject{{"say", text}}) + '\n');
    add({Line::Kind::Person, text});
}

void TaskRun::stop()
{
    m_process.write("{\"stop\": true}\n");
}

void TaskRun::take(const QJsonObject &event)
{
    const QString kind = event["event"].toString();
    const QString text = event["text"].toString();
    const QString status = event["status"].toString();
    if (event.contains("usage"))
        m_usage = tr("Step %1 · %2").arg(event["steps"].toInt()).arg(describeUsage(event["usage"].toObject()));
    if (kind == "working" || kind == "ended")
        m_isWorking = kind == "working";
    if (kind == "step")
        add({Line::Kind::Step, text, event["actions"].toString()});
    else if (kind == "note" || status == "stopped")
        add({Line::Kind::Note, text});
    else if (status == "limit")
        add({Line::Kind::Note, text.section(" (--", 0, 0) + ". " + tr("Send a message to let it go on.")});
    else if (status == "failed" || status == "refused")
        add({Line::Kind::Problem, text});
    else if (kind == "ended")
        add({Line::Kind::Answer, text.isEmpty() ? tr("It ended without a word.") : text});
    Q_EMIT changed();
}

void TaskRun::noteExit()
{
    if (!isOver())
        return;
    if (std::exchange(m_isWorking, false)) {
        const QString complaint = lastGloveboxError(m_process.readAllStandardError().right(KiB)).trimmed();
        add({Line::Kind::Problem, complaint.isEmpty() ? m_process.errorString() : complaint});
    }
    Q_EMIT changed();
}

void TaskRun::add(const Line &line)
{
    if (m_lines.size() == maxLines)
        m_lines.removeFirst();
    m_lines += line;
    Q_EMIT lineAdded(line);
}

TaskRun *TaskRuns::of(const QString &sandbox) const
{
    return findChild<TaskRun *>(sandbox, Qt::FindDirectChildrenOnly);
}

void TaskRuns::start(const QString &sandbox, const TaskOrder &order)
{
    delete of(sandbox);
    new TaskRun(m_program, sandbox, order, this);
    Q_EMIT replaced(sandbox);
}

void TaskRuns::forget(const QString &sandbox)
{
    delete of(sandbox);
    Q_EMIT replaced(sandbox);
}

QStringList TaskRuns::lossesOnClosing() const
{
    QStringList losses;
    for (const TaskRun *run : findChildren<TaskRun *>()) {
        if (run->isWorking())
            losses += tr("A model is working on %1, and would be stopped.").arg(inQuotes(run->order().text));
    }
    return losses;
}

} // namespace glovebox
