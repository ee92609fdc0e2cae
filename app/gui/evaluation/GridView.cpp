#include "evaluation/GridView.h"

#include "evaluation/GridModel.h"
#include "look/Fonts.h"
#include "widgets/Parts.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace glovebox {

namespace {

class FindingDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        const auto tone = index.data(GridModel::toneRole).value<Tone>();
        const bool isCalm = tone == Tone::Plain || tone == Tone::Muted;
        painter->save();
        painter->fillRect(option.rect, isCalm ? colors().surface : colors().tint(tone));
        const QRect room = option.rect.adjusted(12, 4, -6, -4);
        const auto write = [&](const QString &text, TextStyle style, Tone ink, int place) {
            painter->setFont(fontFor(style));
            painter->setPen(colors().of(ink));
            painter->drawText(room, place, painter->fontMetrics().elidedText(text, Qt::ElideRight, room.width()));
        };
        const QString remarks = index.data(Qt::AccessibleDescriptionRole).toString();
        write(index.data().toString(), tone == Tone::Danger ? TextStyle::Strong : TextStyle::Body, tone,
              remarks.isEmpty() ? Qt::AlignVCenter : Qt::AlignTop);
        write(remarks, TextStyle::Small, Tone::Muted, Qt::AlignBottom);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(QPen(option.state.testFlag(QStyle::State_HasFocus) ? colors().accent : colors().muted, 2));
            painter->drawRect(option.rect.adjusted(1, 1, -1, -1));
        }
        painter->restore();
    }
};

} // namespace

GridView::GridView(GridModel *model)
{
    named(this, "outcomeGrid", tr("Scenarios by configurations"));
    QTableView::setModel(model);
    setItemDelegate(new FindingDelegate(this));
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    // Qt keeps the corner as a button even when it does nothing.
    setCornerButtonEnabled(false);
    findChild<QAbstractButton *>()->setFocusProxy(this);
    setHorizontalScrollMode(ScrollPerPixel);
    const int letter = fontMetrics().horizontalAdvance('x');
    for (QHeaderView *header : {horizontalHeader(), verticalHeader()}) {
        header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
        header->setSectionsClickable(false);
        header->setHighlightSections(false);
    }
    horizontalHeader()->setDefaultSectionSize(23 * letter);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(2 * fontMetrics().height() + 12);
    verticalHeader()->setMaximumWidth(36 * letter);
}

} // namespace glovebox
