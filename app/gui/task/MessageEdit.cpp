#include "task/MessageEdit.h"

#include "widgets/Parts.h"

namespace glovebox {

MessageEdit::MessageEdit(const QString &objectName, const QString &accessibleName, int lines)
{
    named(this, objectName, accessibleName);
    setTabChangesFocus(true);
    setFixedHeight(lines * fontMetrics().lineSpacing() + 18);
}

void MessageEdit::keyPressEvent(QKeyEvent *event)
{
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isEnter && !event->modifiers().testFlag(Qt::ShiftModifier))
        Q_EMIT submitted();
    else
        QPlainTextEdit::keyPressEvent(event);
}

} // namespace glovebox
