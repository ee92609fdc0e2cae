#pragma once

#include "Surroundings.h"
#include "sandboxes/SandboxInfo.h"

#include <QWidget>

#include <optional>

class QProgressBar;
class QStackedWidget;
class QTabWidget;

namespace glovebox {

class ActionsPanel;
class Banner;
class DownloadsPanel;
class Label;
class NetworkPanel;
class ScreenView;

/// One sandbox: what it is, its screen, and what happened in it.
class SandboxPage : public QWidget {
    Q_OBJECT

public:
    /// `tools` become buttons in the header.
    SandboxPage(const Surroundings &surroundings, const SandboxInfo &sandbox, const QList<QAction *> &tools);

    const SandboxInfo &sandbox() const { return m_sandbox; }
    void setSandbox(const SandboxInfo &sandbox);

    void showAlarm();

Q_SIGNALS:
    void dismissed();
    void filesDropped(const QStringList &paths);
    void saveWanted(const std::optional<QString> &guestPath);

protected:
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dragLeaveEvent(QDragLeaveEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    QWidget *makeHeader(const QList<QAction *> &tools);
    QWidget *makeStage();
    QWidget *makeActivity();
    void watch();
    void showStage();

    EngineLink &m_engine;
    SandboxInfo m_sandbox;
    Label *m_title;
    Label *m_particulars;
    Banner *m_ending;
    QStackedWidget *m_stage;
    Label *m_waiting;
    Label *m_step;
    QProgressBar *m_progress;
    ScreenView *m_screen;
    ActionsPanel *m_actions;
    NetworkPanel *m_network;
    DownloadsPanel *m_downloads;
    QTabWidget *m_tabs;
    bool m_isWatching = false;
};

} // namespace glovebox
