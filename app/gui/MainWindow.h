#pragma once

#include "Commands.h"
#include "Surroundings.h"
#include "desktop/Attention.h"
#include "engine/EngineLink.h"
#include "sandboxes/SandboxActions.h"
#include "sandboxes/SandboxModel.h"
#include "task/TaskRun.h"

#include <QMainWindow>

class QStackedWidget;

namespace glovebox {

class AlarmBanner;
class ApprovalPanel;
class Banner;
class HaltBanner;
class MissedRequests;
class SandboxList;
class SandboxPage;
class SessionsPage;
class Sidebar;
class TaskBox;
class Wall;

/// The sandboxes at the left, the selected one or another page in the middle, and any request for approval at the
/// right.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(const Surroundings &surroundings, Theme &theme);
    ~MainWindow() override;

    /// Now, or as soon as the engine lists it.
    void select(const QString &id);

Q_SIGNALS:
    void approvalsWindowWanted();

protected:
    void changeEvent(QEvent *event) override;
    void closeEvent(QCloseEvent *event) override;

private:
    void layOut();
    void connectCommands();
    void connectPages();
    void connectApprovals();
    void complain(const QString &message);
    void takeListing(const QJsonObject &listing, bool isFirst);
    void showPage(QWidget *page);
    void dress();
    QStringList lossesOnClosing() const;
    void showSelected();
    void openPage(const SandboxInfo &sandbox);
    void selectNeighbour(int step);
    QString selectedId() const;
    void dismiss(const QString &id);
    void showCreated(const QJsonObject &sandbox);
    void openTemplates();
    void openNewDialog(const QString &templateName = {});
    void startDemo();
    void startTask(const TaskOrder &order);

    Surroundings m_surroundings;
    EngineLink &m_engine;
    SandboxModel m_sandboxes;
    Commands m_commands;
    SandboxActions m_actions;
    Attention m_attention;
    TaskRuns m_tasks;
    TaskBox *m_taskBox;
    SandboxList *m_list;
    Sidebar *m_sidebar;
    QStackedWidget *m_pages;
    SandboxPage *m_page = nullptr;
    Wall *m_wall;
    MissedRequests *m_missed;
    QWidget *m_wallPage;
    SessionsPage *m_sessions;
    ApprovalPanel *m_approvals;
    Banner *m_notice;
    AlarmBanner *m_alarm;
    HaltBanner *m_halt;
    QString m_wantedId;
    bool m_wantsNextNew = false;
};

} // namespace glovebox
