#pragma once

#include <QWidget>

namespace glovebox {

/// What the window shows while no sandbox is selected: the ways to get one.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    WelcomePage(QAction *newSandbox, QAction *runDemo);

private:
    static QWidget *makeConnectBox();
};

} // namespace glovebox
