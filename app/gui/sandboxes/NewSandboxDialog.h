#pragma once

#include "base/Result.h"
#include "base/Worker.h"

#include <QDialog>
#include <QJsonObject>

class QComboBox;
class QLineEdit;

namespace glovebox {

class Banner;
class EngineLink;
class Label;

/// Asks what the sandbox should be, and stays open, with the cause, if it cannot be made.
class NewSandboxDialog : public QDialog {
    Q_OBJECT

public:
    NewSandboxDialog(EngineLink &engine, QWidget *parent);

Q_SIGNALS:
    void created(const QJsonObject &sandbox);

private:
    void layOut();
    void listTemplates();
    void listPolicies();
    void browseForPolicy();
    void checkPolicy(bool thenCreate);
    void create(const QJsonObject &policy);
    void showProblem(const QString &problem);
    void refresh();

    EngineLink &m_engine;
    QLineEdit *m_task;
    QComboBox *m_template;
    Label *m_templateNote;
    QComboBox *m_policy;
    Label *m_policyNote;
    QLineEdit *m_policyFile;
    QWidget *m_policyFileRow = nullptr;
    QComboBox *m_screen;
    QLineEdit *m_labels;
    Banner *m_problem;
    QPushButton *m_create;
    Worker m_reader;
    bool m_busy = false;
};

} // namespace glovebox
