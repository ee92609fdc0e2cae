#pragma once

#include "Surroundings.h"
#include "sandboxes/SandboxInfo.h"
#include "task/TaskRun.h"

#include <QPointer>
#include <QWidget>

class QBoxLayout;
class QPushButton;

namespace glovebox {

class Label;
class MessageEdit;
class TaskBox;

/// Beside a sandbox's screen: a task box, and then what the person and the model say.
class ConversationPanel : public QWidget {
    Q_OBJECT

public:
    ConversationPanel(const Installation &installation, TaskRuns &runs, const SandboxInfo &sandbox);

    bool hasRun() const { return !m_run.isNull(); }
    void setSandbox(const SandboxInfo &sandbox);

private:
    QWidget *makeTranscript();
    void followRun();
    void showLine(const TaskRun::Line &line);
    void showState();
    void send();

    TaskRuns &m_runs;
    SandboxInfo m_sandbox;
    QPointer<TaskRun> m_run;
    Label *m_title;
    Label *m_state;
    QPushButton *m_stop;
    QPushButton *m_anew;
    TaskBox *m_box;
    QWidget *m_opening;
    QBoxLayout *m_lines;
    MessageEdit *m_message;
    QWidget *m_talk;
};

} // namespace glovebox
