#pragma once

#include <QObject>

class QAction;
class QMainWindow;
class QMenu;
class QSettings;

namespace glovebox {

class Theme;

/// The window's menus and shortcuts. None of them decides a request.
class Commands : public QObject {
    Q_OBJECT

public:
    Commands(QMainWindow &window, Theme &theme, QSettings &settings);

    QAction *newSandbox;
    QAction *runDemo;
    QAction *copyId;
    QAction *sendClipboard;
    QAction *fetchClipboard;
    QAction *sendFiles;
    QAction *destroy;
    QAction *nextSandbox;
    QAction *previousSandbox;
    QAction *goToRequest;
    QAction *connectAgent;

private:
    void addThemes(QMenu *menu, Theme &theme, QSettings &settings);
    static void showAbout(QWidget *parent);
};

} // namespace glovebox
