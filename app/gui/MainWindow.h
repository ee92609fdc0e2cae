#pragma once

#include "Commands.h"
#include "Surroundings.h"
#include "engine/EngineLink.h"
#include "sandboxes/SandboxModel.h"
#include "transfers/Transfers.h"

#include <QMainWindow>

class QStackedWidget;

namespace glovebox {

class AlarmBanner;
class ApprovalPanel;
class Banner;
class SandboxList;
class SandboxPage;

/// The sandboxes at the left, the selected one in the middle, and any request for approval at the right.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(const Surroundings &surroundings, Theme &theme);
    ~MainWindow() override;

    /// Now, or as soon as the engine lists it.
    void select(const QString &id);

protected:
    void closeEvent(QCloseEvent *event) override;

private:
    void layOut();
    void connectCommands();
    void takeListing(const QJsonObject &listing, bool isFirst);
    void showSelected();
    void openPage(const SandboxInfo &sandbox);
    void selectNeighbour(int step);
    QString selectedId() const;
    void dismiss(const QString &id);
    void showApprovalCount(int count, int before);
    void openNewDialog();
    void confirmDestroy();
    void startDemo();

    Surroundings m_surroundings;
    EngineLink &m_engine;
    SandboxModel m_sandboxes;
    Commands m_commands;
    Transfers m_transfers;
    SandboxList *m_list;
    QStackedWidget *m_pages;
    SandboxPage *m_page = nullptr;
    ApprovalPanel *m_approvals;
    Banner *m_notice;
    AlarmBanner *m_alarm;
    QString m_wantedId;
    bool m_wantsNextNew = false;
};

} // namespace glovebox
