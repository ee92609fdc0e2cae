#pragma once

#include "Surroundings.h"

#include <QDialog>
#include <QJsonObject>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QTabWidget;

namespace glovebox {

class Banner;
class HostChoice;
class LimitsForm;
class PolicyChoice;
class TemplateChoice;
struct LoadedPolicy;

/// Asks what the sandbox should be, and stays open, with the cause, if it cannot be made.
class NewSandboxDialog : public QDialog {
    Q_OBJECT

public:
    NewSandboxDialog(const Surroundings &surroundings, QWidget *parent);

    void chooseTemplate(const QString &name);

Q_SIGNALS:
    void created(const QJsonObject &sandbox);

private:
    void layOut();
    QWidget *makeGeneralPage();
    QWidget *makeAdvancedPage();
    void listTemplatesOfHost();
    void submit();
    void create(const LoadedPolicy &policy);
    QJsonObject options() const;
    void showProblem(const QString &problem);
    void refresh();

    Surroundings m_surroundings;
    QTabWidget *m_tabs;
    QLineEdit *m_task;
    HostChoice *m_host;
    TemplateChoice *m_template;
    PolicyChoice *m_policy;
    QComboBox *m_screen;
    QLineEdit *m_labels;
    QCheckBox *m_unattended;
    QCheckBox *m_keep;
    LimitsForm *m_limits;
    QLineEdit *m_page;
    QLineEdit *m_sites;
    QLineEdit *m_secrets;
    QLineEdit *m_ports;
    QLineEdit *m_picture;
    QLineEdit *m_judge;
    Banner *m_problem;
    QPushButton *m_create;
    bool m_busy = false;
};

} // namespace glovebox
