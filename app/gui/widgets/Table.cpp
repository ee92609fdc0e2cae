#include "widgets/Table.h"

#include "look/Icons.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace glovebox {

namespace {

enum CellRole { ToneRole = Qt::UserRole, PillRole, StandsOutRole };
constexpr int cellPadding = 10;

class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &) const override
    {
        return {0, option.fontMetrics.height() + 12};
    }

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        const auto tone = index.data(ToneRole).value<Tone>();
        const auto standsOut = index.data(StandsOutRole).value<Tone>();
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        const QColor ground =
            standsOut == Tone::Plain ? colors().surface : blended(colors().surface, colors().tint(standsOut), 0.6F);
        painter->fillRect(option.rect, selected ? colors().selection() : ground);
        if (option.rect.left() == 0 && (selected || standsOut != Tone::Plain))
            painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())),
                              colors().of(standsOut == Tone::Plain ? Tone::Accent : standsOut));

        QRect room = option.rect.adjusted(cellPadding + 2, 0, -2, 0);
        if (const auto drawing = index.data(Qt::DecorationRole).value<QIcon>(); !drawing.isNull()) {
            drawing.paint(painter, QRect(room.left(), room.center().y() - 7, 16, 16));
            room.setLeft(room.left() + 24);
        }
        const QString text = index.data().toString();
        if (index.data(PillRole).toBool()) {
            paintPill(*painter, room.translated(-4, 0), text, tone);
            return;
        }
        painter->setFont(option.font);
        painter->setPen(colors().of(tone));
        painter->drawText(room, Qt::AlignVCenter, option.fontMetrics.elidedText(text, Qt::ElideRight, room.width()));
    }
};

} // namespace

QVariant Cell::data(int role, Tone standsOut) const
{
    switch (role) {
    case Qt::DisplayRole:
        return text;
    case Qt::ToolTipRole:
        return plainToolTip(text);
    case Qt::DecorationRole:
        return icon.isEmpty() ? QVariant() : glovebox::icon(icon, standsOut == Tone::Plain ? Tone::Muted : standsOut);
    case ToneRole:
        return QVariant::fromValue(tone);
    case PillRole:
        return isPill;
    case StandsOutRole:
        return QVariant::fromValue(standsOut);
    default:
        return {};
    }
}

Table::Table(QAbstractItemModel *model, const QStringList &samples, QString whenEmpty)
    : m_whenEmpty(std::move(whenEmpty))
{
    QTreeView::setModel(model);
    setItemDelegate(new CellDelegate(this));
    setMinimumWidth(170);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    header()->setFont(fontFor(TextStyle::Caption));
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    for (int i = 0; i < samples.size(); ++i) {
        header()->setSectionResizeMode(i, samples[i].isEmpty() ? QHeaderView::Stretch : QHeaderView::Fixed);
        header()->resizeSection(i, fontMetrics().horizontalAdvance(samples[i]) + 2 * cellPadding + 4);
    }

    QScrollBar *bar = verticalScrollBar();
    connect(bar, &QScrollBar::valueChanged, this, [this, bar](int value) { m_followsEnd = value == bar->maximum(); });
    connect(bar, &QScrollBar::rangeChanged, this, [this, bar](int, int end) {
        m_followsEnd = m_followsEnd || end == 0;
        if (m_followsEnd && selectedRow() < 0)
            bar->setValue(end);
    });
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &Table::selectedRowChanged);
    connect(model, &QAbstractItemModel::modelReset, this, &Table::selectedRowChanged);
}

int Table::selectedRow() const
{
    return selectionModel()->selectedRows().value(0).row();
}

void Table::paintEvent(QPaintEvent *event)
{
    QTreeView::paintEvent(event);
    if (model()->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(colors().muted);
    painter.drawText(viewport()->rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, m_whenEmpty);
}

void Table::resizeEvent(QResizeEvent *event)
{
    // Of four columns, the second names the row. As room runs out, the others give way to it.
    if (model()->columnCount() == 4) {
        const int letters = width() / fontMetrics().averageCharWidth();
        setColumnHidden(0, letters < 75);
        setColumnHidden(2, letters < 32);
        setColumnHidden(3, letters < 55);
    }
    QTreeView::resizeEvent(event);
}

void Table::keyPressEvent(QKeyEvent *event)
{
    if (event->key() == Qt::Key_Escape)
        clearSelection();
    else
        QTreeView::keyPressEvent(event);
}

} // namespace glovebox
