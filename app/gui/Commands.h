#pragma once

#include <QObject>

class QAction;
class QMainWindow;
class QMenu;
class QSettings;

namespace glovebox {

class SandboxInfo;
class Theme;

/// The window's menus and shortcuts. None of them decides a request.
class Commands : public QObject {
    Q_OBJECT

public:
    Commands(QMainWindow &window, Theme &theme, QSettings &settings);

    /// Enables what can be done with the selected sandbox, which has no id if there is none.
    void offerFor(const SandboxInfo &sandbox) const;
    void showFullScreen(bool isFullScreen) const;

    QAction *newSandbox;
    QAction *newTask;
    QAction *conversation;
    QAction *runDemo;
    QAction *sessions;
    QAction *openSession;
    QAction *openEvaluation;
    QAction *replay;
    QAction *halt;
    QAction *takeOver;
    QAction *pause;
    QAction *copyId;
    QAction *sendClipboard;
    QAction *fetchClipboard;
    QAction *sendFiles;
    QAction *checkpoint;
    QAction *fork;
    QAction *reset;
    QAction *keep;
    QAction *saveTemplate;
    QAction *keptDisks;
    QAction *templates;
    QAction *editPolicy;
    QAction *hosts;
    QAction *devices;
    QAction *destroy;
    QAction *nextSandbox;
    QAction *previousSandbox;
    QAction *wall;
    QAction *approvalsWindow;
    QAction *fit;
    QAction *actualSize;
    QAction *fullScreen;
    QAction *leaveFullScreen;
    QAction *sidebar;
    QAction *goToRequest;
    QAction *welcome;
    QAction *connectAgent;

private:
    void addViewMenu(QMainWindow &window, Theme &theme, QSettings &settings);
    void addThemes(QMenu *menu, Theme &theme, QSettings &settings);
    static void showAbout(QWidget *parent);
};

} // namespace glovebox
