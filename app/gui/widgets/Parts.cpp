#include "widgets/Parts.h"

#include "look/Icons.h"
#include "widgets/Label.h"

#include <QAction>
#include <QComboBox>
#include <QCoreApplication>
#include <QPainter>
#include <QScrollArea>
#include <QSplitter>
#include <QStyledItemDelegate>
#include <QToolButton>

namespace glovebox {

namespace {

QBoxLayout *filled(QBoxLayout *layout, std::initializer_list<Part> parts, int spacing, QMargins margins)
{
    layout->setSpacing(spacing);
    layout->setContentsMargins(margins);
    for (const Part &part : parts) {
        if (part.widget)
            layout->addWidget(part.widget, part.stretch);
        else if (part.layout)
            layout->addLayout(part.layout, part.stretch);
        else
            layout->addStretch(part.stretch);
    }
    return layout;
}

} // namespace

QBoxLayout *row(std::initializer_list<Part> parts, int spacing, QMargins margins)
{
    return filled(new QHBoxLayout, parts, spacing, margins);
}

QBoxLayout *column(std::initializer_list<Part> parts, int spacing, QMargins margins)
{
    return filled(new QVBoxLayout, parts, spacing, margins);
}

QWidget *section(const QString &heading, Part content)
{
    return panel({}, column({new Label(heading, TextStyle::Caption, Tone::Muted), content}, 5));
}

QWidget *panel(const QString &objectName, QLayout *layout)
{
    auto *widget = named(new QWidget, objectName);
    widget->setLayout(layout);
    return widget;
}

QWidget *footer(std::initializer_list<Part> parts)
{
    return panel("footer", row(parts, 8, {12, 7, 12, 6}));
}

QWidget *emptyState(const QString &objectName, const QString &iconName, const QString &heading, const QString &text,
                    const QList<QWidget *> &buttons)
{
    auto *title = new Label(heading, TextStyle::Title);
    auto *explanation = new Label(text, TextStyle::Body, Tone::Muted);
    for (Label *label : {title, explanation})
        label->setAlignment(Qt::AlignCenter);
    QBoxLayout *choices = row({Part::spring()}, 8, {0, 8, 0, 0});
    for (QWidget *button : buttons)
        choices->addWidget(button);
    choices->addStretch(1);
    return panel(objectName, column({Part::spring(), row({new Glyph(icon(iconName), 40)}), title, explanation, choices,
                                     Part::spring()},
                                    8, {24, 12, 24, 12}));
}

QScrollArea *scrolling(QLayout *content)
{
    auto *area = new QScrollArea;
    area->setWidget(panel({}, content));
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::TabFocus);
    area->setAccessibleName(QCoreApplication::translate("glovebox::Parts", "Scrolling content"));
    return area;
}

QSplitter *splitter(const QString &objectName, Qt::Orientation orientation, const QList<QWidget *> &panes, int main)
{
    auto *split = named(new QSplitter(orientation), objectName);
    for (QWidget *pane : panes)
        split->addWidget(pane);
    split->setHandleWidth(1);
    split->setChildrenCollapsible(false);
    split->setStretchFactor(main, 1);
    return split;
}

void setKind(QPushButton *button, ButtonKind kind)
{
    if (kind != ButtonKind::Plain)
        button->setProperty("kind", kind == ButtonKind::Primary ? "primary" : "danger");
}

QPushButton *pushButton(const QString &objectName, const QString &text, ButtonKind kind)
{
    auto *button = named(new QPushButton(text), objectName);
    button->setAutoDefault(false);
    button->setFocusPolicy(Qt::TabFocus);
    setKind(button, kind);
    return button;
}

QPushButton *pushButton(QAction *action, const QString &text, ButtonKind kind)
{
    QPushButton *button = pushButton(action->objectName() + "Button", text, kind);
    button->setEnabled(action->isEnabled());
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

QToolButton *toolButton(QAction *action)
{
    auto *button = named(new QToolButton, action->objectName() + "Button", action->toolTip());
    button->setDefaultAction(action);
    button->setIconSize({18, 18});
    return button;
}

QToolButton *toolButton(const QString &objectName, const QString &iconName, const QString &purpose)
{
    auto *button = named(new QToolButton, objectName, purpose);
    button->setIcon(icon(iconName));
    button->setToolTip(purpose);
    return button;
}

QComboBox *comboBox(const QString &objectName, const QString &accessibleName)
{
    auto *box = named(new QComboBox, objectName, accessibleName);
    box->setItemDelegate(new QStyledItemDelegate(box));
    return box;
}

QAction *keyAction(QWidget *owner, const QString &objectName, const QString &text, const QKeySequence &keys)
{
    QAction *action = owner->addAction(text, keys);
    action->setObjectName(objectName);
    action->setToolTip(text + " (" + keys.toString(QKeySequence::NativeText) + ')');
    return action;
}

Glyph::Glyph(QIcon icon, int size) : m_icon(std::move(icon))
{
    setFixedSize(size, size);
}

void Glyph::setIcon(QIcon icon)
{
    m_icon = std::move(icon);
    update();
}

void Glyph::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    m_icon.paint(&painter, rect());
}

void paintPill(QPainter &painter, const QRect &room, const QString &text, Tone tone)
{
    const QFont font = fontFor(TextStyle::Caption);
    const int height = QFontMetrics(font).height() + 5;
    const QRect pill(room.left(), room.top() + (room.height() - height) / 2, pillWidth(text), height);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(blended(colors().tint(tone), colors().of(tone), 0.05F));
    painter.drawRoundedRect(pill, height / 2.0, height / 2.0);
    painter.setFont(font);
    painter.setPen(colors().of(tone));
    painter.drawText(pill, Qt::AlignCenter, text);
    painter.restore();
}

int pillWidth(const QString &text)
{
    return QFontMetrics(fontFor(TextStyle::Caption)).horizontalAdvance(text) + 16;
}

} // namespace glovebox
