#pragma once

#include "models/Catalogue.h"

#include <QProcess>

namespace glovebox {

struct TaskOrder {
    QString text;
    ModelChoice model;
};

/// A conversation with the model that works one sandbox, through `glovebox task`. It ends with this object.
class TaskRun : public QObject {
    Q_OBJECT

public:
    struct Line {
        enum class Kind { Person, Step, Note, Answer, Problem };

        Kind kind = Kind::Note;
        QString untrustedText;
        QString untrustedActions;
    };

    static constexpr qsizetype maxLines = 300;

    /// `sandbox` is the window's id.
    TaskRun(const QString &program, const QString &sandbox, TaskOrder order, QObject *parent);
    ~TaskRun() override;

    const TaskOrder &order() const { return m_order; }
    /// The latest ones.
    const QList<Line> &lines() const { return m_lines; }
    bool isWorking() const { return m_isWorking; }
    bool isOver() const { return m_process.state() == QProcess::NotRunning; }
    /// Steps, tokens and cost so far.
    QString usage() const { return m_usage; }

    void say(const QString &text);
    void stop();

Q_SIGNALS:
    void lineAdded(const Line &line);
    void changed();

private:
    void take(const QJsonObject &event);
    void noteExit();
    void add(const Line &line);

    TaskOrder m_order;
    QProcess m_process;
    QList<Line> m_lines;
    QString m_usage;
    bool m_isWorking = true;
};

/// The window's runs, by their sandboxes.
class TaskRuns : public QObject {
    Q_OBJECT

public:
    explicit TaskRuns(QString program) : m_program(std::move(program)) {}

    /// Null if it has none.
    TaskRun *of(const QString &sandbox) const;
    /// In place of any that it has.
    void start(const QString &sandbox, const TaskOrder &order);
    void forget(const QString &sandbox);
    QStringList lossesOnClosing() const;

Q_SIGNALS:
    void replaced(const QString &sandbox);

private:
    QString m_program;
};

} // namespace glovebox
