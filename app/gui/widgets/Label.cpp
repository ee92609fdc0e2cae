#include "widgets/Label.h"

#include "base/Text.h"

#include <QEvent>
#include <QPainter>
#include <QTextLayout>
#include <QtMath>

namespace glovebox {

namespace {

/// Returns the height.
int layOutLines(QTextLayout &layout, const QLabel &label, int width)
{
    QTextOption option(label.alignment() & Qt::AlignHorizontal_Mask);
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setText(label.text().replace('\n', QChar::LineSeparator));
    layout.setFont(label.font());
    layout.setTextOption(option);
    constexpr int leading = 2;
    int height = 0;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition(QPoint(0, height));
        height += qCeil(line.height()) + leading;
    }
    layout.endLayout();
    return height - leading;
}

} // namespace

Label::Label(const QString &text, TextStyle style, Tone tone) : m_tone(tone)
{
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setFont(fontFor(style));
    setText(text);
}

void Label::setTone(Tone tone)
{
    m_tone = tone;
    update();
}

Label *Label::singleLine()
{
    setWordWrap(false);
    return this;
}

QSize Label::sizeHint() const
{
    const int natural = fontMetrics().size(0, text()).width() + 2;
    const int width = wordWrap() ? std::min(natural, 60 * fontMetrics().averageCharWidth()) : natural;
    return {width, heightForWidth(width)};
}

QSize Label::minimumSizeHint() const
{
    return {0, fontMetrics().height()};
}

int Label::heightForWidth(int width) const
{
    QTextLayout layout;
    return wordWrap() ? layOutLines(layout, *this, width) : fontMetrics().height();
}

bool Label::event(QEvent *event)
{
    if (event->type() == QEvent::ToolTip && !wordWrap())
        setToolTip(sizeHint().width() > width() ? plainToolTip(text()) : QString());
    return QLabel::event(event);
}

void Label::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setPen(colors().of(m_tone));
    if (!wordWrap()) {
        painter.drawText(rect(), static_cast<int>(alignment()),
                         fontMetrics().elidedText(text(), Qt::ElideRight, width()));
        return;
    }
    QTextLayout layout;
    const int spare = height() - layOutLines(layout, *this, width());
    layout.draw(&painter, QPoint(0, alignment().testFlag(Qt::AlignVCenter) ? std::max(0, spare / 2) : 0));
}

QString plainToolTip(const QString &text)
{
    constexpr qsizetype maxToolTipLength = 1000;
    if (text.isEmpty())
        return {};
    return "<p style='white-space:pre-wrap'>" + elided(text, maxToolTipLength).toHtmlEscaped() + "</p>";
}

} // namespace glovebox
