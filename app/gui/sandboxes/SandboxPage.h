#pragma once

#include "Surroundings.h"
#include "sandboxes/SandboxInfo.h"

#include <QWidget>

#include <optional>

class QProgressBar;
class QPushButton;
class QStackedWidget;
class QTabWidget;

namespace glovebox {

class ActionsPanel;
class BackgroundWrites;
class Banner;
class CheckpointActions;
class CheckpointsPanel;
class Commands;
class ControlBar;
class ConversationPanel;
class DownloadsPanel;
class GrantsPanel;
class Label;
class LiveWrites;
class NetworkPanel;
class ScreenView;
class TaskRuns;
class UsageLine;

/// One sandbox: what it is, its screen, and what happened in it.
class SandboxPage : public QWidget {
    Q_OBJECT

public:
    SandboxPage(const Surroundings &surroundings, const SandboxInfo &sandbox, const Commands &commands,
                CheckpointActions &checkpoints, TaskRuns &tasks);

    const SandboxInfo &sandbox() const { return m_sandbox; }
    void setSandbox(const SandboxInfo &sandbox);

    ControlBar &control() { return *m_control; }
    /// Hides the tabs. The header stays, so that no guest's picture can pass for the window.
    void setScreenOnly(bool screenOnly);
    void showAlarm();

Q_SIGNALS:
    void dismissed();
    void filesDropped(const QStringList &paths);
    void saveWanted(const std::optional<QString> &guestPath);

protected:
    void resizeEvent(QResizeEvent *event) override;
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dragLeaveEvent(QDragLeaveEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    QWidget *makeHeader(const Commands &commands);
    QWidget *makeStage(const Commands &commands);
    QWidget *makeActivity();
    void rememberTab(QSettings &settings);
    void showTraffic(const QJsonObject &traffic);
    void watch();
    void showStage();

    EngineLink &m_engine;
    SandboxInfo m_sandbox;
    Label *m_title;
    Label *m_particulars;
    QPushButton *m_takeOver;
    Banner *m_ending;
    QStackedWidget *m_stage;
    Label *m_waiting;
    Label *m_step;
    QProgressBar *m_progress;
    ScreenView *m_screen;
    ControlBar *m_control;
    ActionsPanel *m_actions;
    LiveWrites *m_writes;
    BackgroundWrites *m_background;
    NetworkPanel *m_network;
    GrantsPanel *m_grants;
    DownloadsPanel *m_downloads;
    CheckpointsPanel *m_checkpoints;
    ConversationPanel *m_conversation;
    UsageLine *m_usage;
    QTabWidget *m_tabs;
    /// What the header leaves to its menu when it is narrow.
    QWidget *m_spareTools = nullptr;
    bool m_isWatching = false;
};

} // namespace glovebox
