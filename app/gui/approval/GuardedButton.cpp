#include "approval/GuardedButton.h"

#include <QEvent>

#include <chrono>

namespace glovebox {

GuardedButton::GuardedButton(const QString &objectName, const QString &text) : QPushButton(text)
{
    setObjectName(objectName);
    setAutoDefault(false);
    setFocusPolicy(Qt::TabFocus);
    setEnabled(false);
    m_arming.setSingleShot(true);
    m_arming.setInterval(std::chrono::seconds(1));
    connect(&m_arming, &QTimer::timeout, this, [this] { setArmed(true); });
}

void GuardedButton::disarm()
{
    m_arming.stop();
    setArmed(false);
    update();
}

void GuardedButton::setAvailable(bool available)
{
    m_available = available;
    disarm();
}

void GuardedButton::setArmed(bool armed)
{
    m_armed = armed;
    // Qt would pass the focus on to the next button.
    if (!armed)
        clearFocus();
    setEnabled(m_armed && m_available);
}

bool GuardedButton::event(QEvent *event)
{
    switch (event->type()) {
    case QEvent::Paint:
        // The wait runs from when the person can see the button, however late that is.
        if (const QPoint place = mapTo(window(), QPoint()); std::exchange(m_place, place) != place)
            disarm();
        if (!m_armed && !m_arming.isActive())
            m_arming.start();
        break;
    case QEvent::Hide:
    case QEvent::WindowUnblocked: // A dialog that may have covered the button has closed.
        disarm();
        break;
    case QEvent::MouseButtonPress:
        if (!m_armed)
            disarm();
        break;
    case QEvent::MouseButtonDblClick:
        if (!m_armed)
            disarm();
        return true;
    default:
        break;
    }
    return QPushButton::event(event);
}

} // namespace glovebox
