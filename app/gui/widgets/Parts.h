#pragma once

#include "look/Colors.h"

#include <QBoxLayout>
#include <QPushButton>

class QAction;
class QComboBox;
class QScrollArea;
class QSplitter;
class QToolButton;

namespace glovebox {

// The small pieces that every view is put together from.

template <typename Widget>
Widget *named(Widget *widget, const QString &objectName, const QString &accessibleName = {})
{
    widget->setObjectName(objectName);
    widget->setAccessibleName(accessibleName);
    return widget;
}

/// A widget, a layout or some room, with its share of the spare space.
struct Part {
    Part(QWidget *item, int share = 0) : widget(item), stretch(share) {}
    Part(QLayout *item, int share = 0) : layout(item), stretch(share) {}
    static Part spring() { return {static_cast<QWidget *>(nullptr), 1}; }

    QWidget *widget = nullptr;
    QLayout *layout = nullptr;
    int stretch = 0;
};

QBoxLayout *row(std::initializer_list<Part> parts, int spacing = 8, QMargins margins = {});
QBoxLayout *column(std::initializer_list<Part> parts, int spacing = 8, QMargins margins = {});
/// `content` under a small heading.
QWidget *section(const QString &heading, Part content);
/// A widget that the style sheet can colour by its name.
QWidget *panel(const QString &objectName, QLayout *layout);
/// The strip of buttons under a table.
QWidget *footer(std::initializer_list<Part> parts);
/// Stands where a view has nothing to show: says what will appear, and offers the ways to get it.
QWidget *emptyState(const QString &objectName, const QString &iconName, const QString &heading, const QString &text,
                    const QList<QWidget *> &buttons = {});
QScrollArea *scrolling(QLayout *content);
/// `main` takes the space that a resize adds or removes.
QSplitter *splitter(const QString &objectName, Qt::Orientation orientation, const QList<QWidget *> &panes, int main);

enum class ButtonKind { Plain, Primary, Danger };
void setKind(QPushButton *button, ButtonKind kind);
QPushButton *pushButton(const QString &objectName, const QString &text, ButtonKind kind = ButtonKind::Plain);
/// Triggers `action`, and is enabled when that is.
QPushButton *pushButton(QAction *action, const QString &text, ButtonKind kind = ButtonKind::Plain);
QToolButton *toolButton(QAction *action);
QToolButton *toolButton(const QString &objectName, const QString &iconName, const QString &purpose);

QComboBox *comboBox(const QString &objectName, const QString &accessibleName);
/// A shortcut that works in the whole of the window of `owner`. Its tooltip names the key.
QAction *keyAction(QWidget *owner, const QString &objectName, const QString &text, const QKeySequence &keys);

class Glyph : public QWidget {
public:
    Glyph(QIcon icon, int size);
    void setIcon(QIcon icon);

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    QIcon m_icon;
};

/// A word on a tinted, rounded ground, at the left of `room`.
void paintPill(QPainter &painter, const QRect &room, const QString &text, Tone tone);
int pillWidth(const QString &text);

} // namespace glovebox
