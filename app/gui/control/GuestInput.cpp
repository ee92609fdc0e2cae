#include "control/GuestInput.h"

#include "engine/EngineLink.h"
#include "screen/ScreenView.h"

#include <QJsonArray>
#include <QKeyEvent>

namespace glovebox {

namespace {

constexpr Qt::KeyboardModifiers commandModifiers = Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier;

/// The name that the engine knows a key by; empty for a modifier, and for a key that the guest has no use for.
QString guestKeyName(int key)
{
    static const QHash<int, QString> names{
        {Qt::Key_Return, "Return"}, {Qt::Key_Enter, "Return"},   {Qt::Key_Escape, "Escape"},
        {Qt::Key_Tab, "Tab"},       {Qt::Key_Backtab, "Tab"},    {Qt::Key_Backspace, "BackSpace"},
        {Qt::Key_Delete, "Delete"}, {Qt::Key_Insert, "Insert"},  {Qt::Key_Home, "Home"},
        {Qt::Key_End, "End"},       {Qt::Key_PageUp, "Page_Up"}, {Qt::Key_PageDown, "Page_Down"},
        {Qt::Key_Up, "Up"},         {Qt::Key_Down, "Down"},      {Qt::Key_Left, "Left"},
        {Qt::Key_Right, "Right"},   {Qt::Key_Menu, "Menu"},      {Qt::Key_Space, "space"},
        {Qt::Key_Plus, "plus"}};
    if (key >= Qt::Key_F1 && key <= Qt::Key_F12)
        return 'F' + QString::number(key - Qt::Key_F1 + 1);
    const bool isAscii = key > Qt::Key_Space && key <= Qt::Key_AsciiTilde;
    return names.value(key, isAscii ? QString(QChar(key).toLower()) : QString());
}

Qt::KeyboardModifiers modifierOf(int key)
{
    static const QHash<int, Qt::KeyboardModifier> modifiers{
        {Qt::Key_Shift, Qt::ShiftModifier},  {Qt::Key_Control, Qt::ControlModifier},
        {Qt::Key_Alt, Qt::AltModifier},      {Qt::Key_Meta, Qt::MetaModifier},
        {Qt::Key_Super_L, Qt::MetaModifier}, {Qt::Key_Super_R, Qt::MetaModifier}};
    return modifiers.value(key, Qt::NoModifier);
}

/// Qt 6.4 rounds a widget's position to whole logical pixels, but not the window's.
QPointF exactPositionOf(const QSinglePointEvent &event)
{
    const QPointF inWindow = event.scenePosition();
    return inWindow - (inWindow.toPoint() - event.position().toPoint());
}

} // namespace

GuestInput::GuestInput(EngineLink &engine, QString sandboxId, ScreenView *screen, int reserved)
    : m_engine(engine), m_sandboxId(std::move(sandboxId)), m_screen(screen), m_reserved(reserved)
{
    screen->setInteractive(true);
    screen->installEventFilter(this);
}

GuestInput::~GuestInput()
{
    if (m_screen) {
        m_screen->removeEventFilter(this);
        m_screen->setInteractive(false);
    }
}

bool GuestInput::eventFilter(QObject *, QEvent *event)
{
    switch (event->type()) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseMove:
        takeMouse(*static_cast<QMouseEvent *>(event));
        break;
    case QEvent::Wheel:
        takeWheel(*static_cast<QWheelEvent *>(event));
        break;
    case QEvent::ShortcutOverride:
        event->setAccepted(static_cast<QKeyEvent *>(event)->key() != m_reserved);
        return true;
    case QEvent::KeyPress:
        takeKeyPress(*static_cast<QKeyEvent *>(event));
        break;
    case QEvent::KeyRelease:
        holdModifiers(m_modifiers & ~modifierOf(static_cast<QKeyEvent *>(event)->key()));
        break;
    case QEvent::InputMethod:
        type(static_cast<QInputMethodEvent *>(event)->commitString());
        break;
    case QEvent::FocusOut:
        holdButtons({});
        holdModifiers({});
        send();
        return false;
    default:
        return false;
    }
    send();
    return true;
}

void GuestInput::takeMouse(const QMouseEvent &event)
{
    if (!moveTo(exactPositionOf(event)) || event.type() == QEvent::MouseMove)
        return;
    holdModifiers(event.modifiers());
    holdButtons(Qt::MouseButtons(m_buttons).setFlag(event.button(), event.type() != QEvent::MouseButtonRelease));
}

void GuestInput::takeWheel(const QWheelEvent &event)
{
    if (!moveTo(exactPositionOf(event)))
        return;
    m_wheelAngle -= event.angleDelta().y();
    const int notches = m_wheelAngle / QWheelEvent::DefaultDeltasPerStep;
    if (notches == 0)
        return;
    m_wheelAngle %= QWheelEvent::DefaultDeltasPerStep;
    holdModifiers(event.modifiers());
    queue({{"wheel", notches}});
}

// Characters go as text, since the person's layout need not be the guest's. Other keys are let go at once: over a slow
// link, a held key would repeat in the guest as well as here.
void GuestInput::takeKeyPress(const QKeyEvent &event)
{
    const QString text = event.text();
    if (!text.isEmpty() && text.front().category() != QChar::Other_Control && !(event.modifiers() & commandModifiers)) {
        type(text);
    } else if (const QString name = guestKeyName(event.key()); !name.isEmpty()) {
        holdModifiers(event.modifiers());
        queue({{"key", name}, {"down", true}});
        queue({{"key", name}, {"down", false}});
    }
}

void GuestInput::type(const QString &text)
{
    if (text.isEmpty())
        return;
    holdModifiers({});
    queue({{"text", text}});
}

bool GuestInput::moveTo(QPointF inView)
{
    const QRect bounds = m_screen->frame().rect();
    // The middle of the display's pixel, which on a scaled display is smaller than the widget's.
    const QPointF exact = m_screen->toView().inverted().map(inView + QPointF(0.5, 0.5) / m_screen->devicePixelRatio());
    if (bounds.isEmpty() || (!m_buttons && !QRectF(bounds).contains(exact)))
        return false;
    const QPoint point(std::clamp(static_cast<int>(exact.x()), 0, bounds.right()),
                       std::clamp(static_cast<int>(exact.y()), 0, bounds.bottom()));
    if (std::exchange(m_pointer, point) != point)
        queue({{"move", QJsonArray{point.x(), point.y()}}});
    return true;
}

void GuestInput::holdButtons(Qt::MouseButtons wanted)
{
    for (const auto &[button, name] : {std::pair(Qt::LeftButton, "left"), std::pair(Qt::MiddleButton, "middle"),
                                       std::pair(Qt::RightButton, "right")}) {
        if (m_buttons.testFlag(button) != wanted.testFlag(button))
            queue({{"button", name}, {"down", wanted.testFlag(button)}});
    }
    m_buttons = wanted;
}

void GuestInput::holdModifiers(Qt::KeyboardModifiers wanted)
{
    for (const auto &[modifier, name] :
         {std::pair(Qt::ControlModifier, "Control_L"), std::pair(Qt::AltModifier, "Alt_L"),
          std::pair(Qt::ShiftModifier, "Shift_L"), std::pair(Qt::MetaModifier, "Super_L")}) {
        if (m_modifiers.testFlag(modifier) != wanted.testFlag(modifier))
            queue({{"key", name}, {"down", wanted.testFlag(modifier)}});
    }
    m_modifiers = wanted;
}

void GuestInput::queue(const QJsonObject &event)
{
    if (event.contains("move") && !m_queue.isEmpty() && m_queue.last().contains("move"))
        m_queue.removeLast();
    m_queue += event;
}

void GuestInput::send()
{
    constexpr qsizetype largestBatch = 64;
    if (m_queue.isEmpty() || std::exchange(m_isSending, true))
        return;
    QJsonArray events;
    while (!m_queue.isEmpty() && events.size() < largestBatch)
        events += m_queue.takeFirst();
    m_engine.call("control.input", {{"id", m_sandboxId}, {"events", events}}, this,
                  [this](const Result<Message> &sent) {
                      m_isSending = false;
                      if (!sent)
                          Q_EMIT failed(sent.error().message);
                      send();
                  });
}

} // namespace glovebox
