#pragma once

#include <QObject>

namespace glovebox {

/// While it exists, every window and dialog opens wholly on its screen, whatever size it asks for or remembers.
class ScreenFit : public QObject {
public:
    ScreenFit();

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;
};

} // namespace glovebox
