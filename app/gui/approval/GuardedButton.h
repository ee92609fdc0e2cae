#pragma once

#include <QPushButton>
#include <QTimer>

namespace glovebox {

/// A button that input already on its way cannot press. It stays disabled until it has been on the screen, in one
/// place and unclicked, for a moment. It takes the focus only by Tab, and ignores the second click of a double click.
class GuardedButton : public QPushButton {
    Q_OBJECT

public:
    GuardedButton(const QString &objectName, const QString &text);

    /// Starts the wait again, as when what the button stands for has changed.
    void disarm();
    void setAvailable(bool available);

protected:
    bool event(QEvent *event) override;

private:
    void setArmed(bool armed);

    QTimer m_arming;
    QPoint m_place;
    bool m_armed = false;
    bool m_available = true;
};

} // namespace glovebox
