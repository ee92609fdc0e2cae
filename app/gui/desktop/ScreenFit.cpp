#include "desktop/ScreenFit.h"

#include <QApplication>
#include <QScreen>
#include <QWidget>

namespace glovebox {

namespace {

void fitOnItsScreen(QWidget &window)
{
    // The desktop tells a frame's size only once the window is up.
    constexpr QMargins usualFrame(4, 40, 4, 4);
    const QRect room = window.screen()->availableGeometry() - usualFrame;
    QRect place = window.geometry();
    const bool isTooLarge = place.size().boundedTo(room.size()) != place.size();
    // A window that nobody has placed is left to the desktop.
    if (!isTooLarge &&
        (!window.testAttribute(Qt::WA_Moved) || window.screen()->availableVirtualGeometry().contains(place)))
        return;
    place.setSize(place.size().boundedTo(room.size()).expandedTo(window.minimumSize()));
    place.moveTo(std::max(room.left(), std::min(place.left(), room.right() + 1 - place.width())),
                 std::max(room.top(), std::min(place.top(), room.bottom() + 1 - place.height())));
    window.setGeometry(place);
}

} // namespace

ScreenFit::ScreenFit()
{
    qApp->installEventFilter(this);
}

bool ScreenFit::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() != QEvent::Show || event->spontaneous())
        return false;
    auto *window = qobject_cast<QWidget *>(watched);
    if (window && (window->windowType() == Qt::Window || window->windowType() == Qt::Dialog) &&
        !window->isMaximized() && !window->isFullScreen())
        fitOnItsScreen(*window);
    return false;
}

} // namespace glovebox
