#include "sandboxes/SandboxList.h"

#include "look/Fonts.h"
#include "sandboxes/SandboxModel.h"
#include "widgets/Parts.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace glovebox {

namespace {

class SandboxDelegate : public QStyledItemDelegate {
public:
    SandboxDelegate(const SandboxModel &model, QObject *parent) : QStyledItemDelegate(parent), m_model(model) {}

    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &) const override
    {
        return {0, 3 * lineHeight(option) + 20};
    }

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        const SandboxInfo &sandbox = m_model.at(index.row());
        const QRect card = option.rect.adjusted(8, 2, -8, -2);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        paintGround(*painter, card, option.state, sandbox.held() > 0);

        QRect line(card.left() + 11, card.top() + 8, card.width() - 22, lineHeight(option));
        paintText(*painter, line, sandbox.title(), TextStyle::Strong, sandbox.hasEnded() ? Tone::Muted : Tone::Plain);
        line.translate(0, line.height());
        paintText(*painter, line, sandbox.outline(), TextStyle::Small, Tone::Muted);
        line.translate(0, line.height());
        paintStatus(*painter, line, sandbox);
        painter->restore();
    }

private:
    static int lineHeight(const QStyleOptionViewItem &option) { return option.fontMetrics.height() + 3; }

    static void paintGround(QPainter &painter, const QRect &card, QStyle::State state, bool needsPerson)
    {
        const bool selected = state.testFlag(QStyle::State_Selected);
        if (!selected && !needsPerson && !state.testFlag(QStyle::State_MouseOver))
            return;
        const QColor ground = needsPerson ? colors().tint(Tone::Warning)
                              : selected  ? colors().selection()
                                          : colors().hover();
        const QColor edge = colors().of(needsPerson ? Tone::Warning : Tone::Accent);
        painter.setPen(selected ? blended(ground, edge, state.testFlag(QStyle::State_HasFocus) ? 0.8F : 0.4F) : ground);
        painter.setBrush(ground);
        painter.drawRoundedRect(QRectF(card).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
    }

    static void paintText(QPainter &painter, const QRect &line, const QString &text, TextStyle style, Tone tone)
    {
        painter.setFont(fontFor(style));
        painter.setPen(colors().of(tone));
        painter.drawText(line, Qt::AlignVCenter, painter.fontMetrics().elidedText(text, Qt::ElideRight, line.width()));
    }

    static void paintStatus(QPainter &painter, QRect line, const SandboxInfo &sandbox)
    {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colors().of(sandbox.tone()));
        painter.drawEllipse(QPointF(line.left() + 4, line.center().y() + 1), 3.5, 3.5);
        line.setLeft(line.left() + 13);
        paintText(painter, line, sandbox.status(), TextStyle::Caption, sandbox.tone());
        if (!sandbox.isStarting() || sandbox.fraction() < 0)
            return;

        line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(sandbox.status()) + 10);
        QRectF bar(line.left(), line.center().y() - 1, line.width(), 4);
        painter.setPen(Qt::NoPen);
        painter.setBrush(blended(colors().border, colors().text, 0.1F));
        painter.drawRoundedRect(bar, 2, 2);
        bar.setWidth(bar.width() * sandbox.fraction());
        painter.setBrush(colors().accent);
        painter.drawRoundedRect(bar, 2, 2);
    }

    const SandboxModel &m_model;
};

} // namespace

SandboxList::SandboxList(SandboxModel &model)
{
    named(this, "sandboxList", tr("Sandboxes"));
    QListView::setModel(&model);
    setItemDelegate(new SandboxDelegate(model, this));
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAttribute(Qt::WA_Hover);
}

void SandboxList::paintEvent(QPaintEvent *event)
{
    QListView::paintEvent(event);
    if (model()->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(colors().muted);
    painter.drawText(rect().adjusted(19, 8, -16, 0), Qt::TextWordWrap, tr("None is running."));
}

} // namespace glovebox
