#pragma once

#include <QWidget>

namespace glovebox {

class Commands;
struct Surroundings;

/// What the window shows while no sandbox is selected: the steps from a new installation to a working agent.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    WelcomePage(const Surroundings &surroundings, const Commands &commands, QWidget *taskBox);

private:
    static QWidget *makeSteps(const Surroundings &surroundings, const Commands &commands);
};

} // namespace glovebox
