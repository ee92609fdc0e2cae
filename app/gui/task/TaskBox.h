#pragma once

#include "Surroundings.h"
#include "task/TaskRun.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPushButton;

namespace glovebox {

class Banner;
class MessageEdit;

/// Takes a task and a model. It asks for a server or a key only when the model needs one.
class TaskBox : public QWidget {
    Q_OBJECT

public:
    explicit TaskBox(const Installation &installation);

    void setTask(const QString &text);
    /// Ends what ordered() began. The task stays in the box unless it has started.
    void conclude(const Result<> &started);

Q_SIGNALS:
    /// The model is known, and has its key.
    void ordered(const TaskOrder &order);

private:
    void offerServer();
    void submit();
    ModelChoice choice() const;

    Installation m_installation;
    Result<Catalogue> m_catalogue;
    MessageEdit *m_task;
    QComboBox *m_model;
    QLineEdit *m_address;
    QComboBox *m_grammar;
    QWidget *m_server;
    QLineEdit *m_key;
    Banner *m_problem;
    QPushButton *m_start;
};

} // namespace glovebox
