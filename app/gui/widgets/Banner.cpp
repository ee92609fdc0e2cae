#include "widgets/Banner.h"

#include "base/Text.h"
#include "look/Icons.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QAccessible>
#include <QPainter>
#include <QToolButton>

namespace glovebox {

Banner::Banner(const QString &objectName, Shape shape)
    : m_shape(shape),
      m_glyph(new Glyph({}, 18)),
      m_label(new Label),
      m_row(row({m_glyph, {m_label, 1}}, 10, shape == Shape::Strip ? QMargins(16, 8, 12, 9) : QMargins(10, 9, 10, 9)))
{
    setObjectName(objectName);
    setLayout(m_row);
    hide();
}

void Banner::addButton(QWidget *button, int stretch)
{
    m_row->addWidget(button, stretch);
}

void Banner::addCloseButton()
{
    QToolButton *close = toolButton(objectName() + "Close", "close", tr("Close this message"));
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    addButton(close);
}

void Banner::say(const QString &text, Tone tone, const QString &iconName)
{
    constexpr qsizetype maxMessageLength = 1200;
    const QString shown = visibleText(elided(text, maxMessageLength), LineBreaks::Keep);
    if (!isHidden() && shown == m_label->text())
        return;
    m_tone = tone;
    const bool alarming = tone == Tone::Warning || tone == Tone::Danger;
    const QString usual = alarming ? "warning" : tone == Tone::Good ? "check" : "info";
    m_glyph->setIcon(icon(iconName.isEmpty() ? usual : iconName, tone));
    m_label->setText(shown);
    setAccessibleName(shown);
    show();
    update();
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

QString Banner::text() const
{
    return isHidden() ? QString() : m_label->text();
}

void Banner::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    const QColor edge = blended(colors().tint(m_tone), colors().of(m_tone), 0.25F);
    if (m_shape == Shape::Strip) {
        painter.fillRect(rect(), colors().tint(m_tone));
        painter.fillRect(0, height() - 1, width(), 1, edge);
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge);
    painter.setBrush(colors().tint(m_tone));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

} // namespace glovebox
