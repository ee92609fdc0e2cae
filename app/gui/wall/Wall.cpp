#include "wall/Wall.h"

#include "approval/ApprovalCard.h"
#include "base/Text.h"
#include "look/Fonts.h"
#include "sandboxes/SandboxCaption.h"
#include "sandboxes/SandboxModel.h"
#include "widgets/Parts.h"

#include <QPainter>
#include <QPainterPath>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace glovebox {

namespace {

constexpr int tileGap = 7;
constexpr int tilePadding = 9;
constexpr int tileRadius = 9;

/// All of a tile's height but its picture.
int tileTrim()
{
    return captionHeight() + 2 * tilePadding + 2 * tileGap;
}

int tileHeight(int width)
{
    return (width - 2 * tileGap) * 10 / 16 + tileTrim();
}

/// Of the widest tiles with which `count` fit in `room`; of the narrowest that fill a row if none do.
int tileWidth(QSize room, int count, int narrowest)
{
    constexpr int widest = 760;
    const int maxColumns = std::max(1, room.width() / narrowest);
    int best = 0;
    for (int columns = 1; columns <= std::clamp(count, 1, maxColumns); ++columns) {
        const int rows = std::max(1, (count + columns - 1) / columns);
        const int byHeight = (room.height() / rows - tileTrim()) * 16 / 10 + 2 * tileGap;
        const int width = std::min({widest, room.width() / columns, byHeight});
        // Side by side is worth a little size.
        if (width >= narrowest && width >= best * 9 / 10)
            best = width;
    }
    return best > 0 ? best : std::max(2 * tileGap, room.width() / maxColumns);
}

} // namespace

class Wall::Tile : public QStyledItemDelegate {
public:
    explicit Tile(Wall *wall) : QStyledItemDelegate(wall), m_wall(*wall) {}

    QSize sizeHint(const QStyleOptionViewItem &, const QModelIndex &) const override { return m_wall.gridSize(); }

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        const SandboxInfo &sandbox = m_wall.m_sandboxes.at(index.row());
        const bool needsPerson = sandbox.held() > 0;
        const QRect card = option.rect.adjusted(tileGap, tileGap, -tileGap, -tileGap);
        const QRect screen = card.adjusted(0, 0, 0, -captionHeight() - 2 * tilePadding);
        QPainterPath shape;
        shape.addRoundedRect(QRectF(card).adjusted(0.5, 0.5, -0.5, -0.5), tileRadius, tileRadius);

        painter->save();
        painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        painter->fillPath(shape, needsPerson ? colors().tint(Tone::Warning) : colors().surface);
        painter->save();
        painter->setClipPath(shape, Qt::IntersectClip);
        paintScreen(*painter, screen, sandbox);
        painter->restore();
        paintCaption(*painter, QRect(card.left() + 12, screen.bottom() + tilePadding, card.width() - 24, 0), sandbox,
                     needsPerson ? m_wall.m_requests.value(sandbox.id()) : QString());

        const bool isPointedAt = option.state.testFlag(QStyle::State_MouseOver);
        painter->strokePath(shape, needsPerson
                                       ? QPen(colors().attention(), 3)
                                       : QPen(blended(colors().border, colors().text, isPointedAt ? 0.5F : 0.1F)));
        if (option.state.testFlag(QStyle::State_HasFocus)) {
            painter->setPen(QPen(colors().accent, 2));
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(card.adjusted(-4, -4, 4, 4), tileRadius + 4, tileRadius + 4);
        }
        painter->restore();
    }

private:
    void paintScreen(QPainter &painter, const QRect &area, const SandboxInfo &sandbox) const
    {
        const QImage picture = m_wall.m_thumbnails.of(sandbox.id());
        painter.fillRect(area, blended(colors().stage, colors().text, 0.06F));
        if (!picture.isNull()) {
            QRect fitted(QPoint(), picture.size().scaled(area.size(), Qt::KeepAspectRatio));
            fitted.moveCenter(area.center());
            // A last picture must not pass for a live one.
            painter.setOpacity(sandbox.hasEnded() ? 0.12 : 1);
            painter.drawImage(fitted, picture);
            painter.setOpacity(1);
        }
        if (sandbox.isRunning())
            return;
        painter.setFont(fontFor(TextStyle::Small));
        painter.setPen(colors().muted);
        painter.drawText(area.adjusted(16, 8, -16, -8), Qt::AlignCenter | Qt::TextWordWrap,
                         elided(sandbox.hasEnded() ? sandbox.whyEnded() : sandbox.step(), 160));
    }

    const Wall &m_wall;
};

Wall::Wall(EngineLink &engine, SandboxModel &sandboxes, int narrowestTile)
    : m_sandboxes(sandboxes), m_narrowestTile(narrowestTile), m_thumbnails(engine, sandboxes)
{
    named(this, "wall", tr("Every sandbox's screen"));
    QListView::setModel(&sandboxes);
    setItemDelegate(new Tile(this));
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setSelectionMode(NoSelection);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    const auto choose = [this](const QModelIndex &index) { Q_EMIT chosen(m_sandboxes.at(index.row()).id()); };
    connect(this, &QListView::clicked, this, choose);
    connect(this, &QListView::activated, this, choose);
    connect(&sandboxes, &SandboxModel::rowsInserted, this, &Wall::arrange);
    connect(&sandboxes, &SandboxModel::rowsRemoved, this, &Wall::arrange);
    connect(&sandboxes, &SandboxModel::dataChanged, this, [this] { Q_EMIT summaryChanged(summary()); });
    connect(&m_thumbnails, &Thumbnails::changed, this,
            [this](const QString &id) { update(m_sandboxes.index(m_sandboxes.rowOf(id))); });
}

void Wall::setRequests(const QJsonArray &queue)
{
    m_requests.clear();
    for (const auto &request : queue) {
        if (const QString sandbox = request[u"sandbox"].toString(); !m_requests.contains(sandbox))
            m_requests[sandbox] = headlineOf(request.toObject());
    }
    viewport()->update();
}

QString Wall::summary() const
{
    int running = 0;
    int waiting = 0;
    for (int row = 0; row < m_sandboxes.rowCount(); ++row) {
        running += m_sandboxes.at(row).isRunning() ? 1 : 0;
        waiting += m_sandboxes.at(row).held() > 0 ? 1 : 0;
    }
    if (running == 0)
        return tr("No sandbox is running");
    return waiting == 0 ? tr("%1 running").arg(running)
                        : tr("%1 running · %2 waiting for you").arg(running).arg(waiting);
}

void Wall::arrange()
{
    // The scroll bar's room is always left, so that its coming and going moves nothing.
    const QSize room = size() - QSize(tilePadding + verticalScrollBar()->sizeHint().width() + 2, tilePadding);
    const int width = tileWidth(room, m_sandboxes.rowCount(), m_narrowestTile);
    const int columns = std::max(1, std::min(m_sandboxes.rowCount(), room.width() / width));
    setViewportMargins(tilePadding + std::max(0, room.width() - columns * width) / 2, tilePadding, 0, 0);
    setGridSize({width, tileHeight(width)});
    m_thumbnails.setWidth(m_isInSight ? qRound(width * devicePixelRatioF()) : 0);
    Q_EMIT summaryChanged(summary());
}

void Wall::resizeEvent(QResizeEvent *event)
{
    arrange();
    QListView::resizeEvent(event);
}

void Wall::showEvent(QShowEvent *event)
{
    m_isInSight = true;
    arrange();
    QListView::showEvent(event);
}

void Wall::hideEvent(QHideEvent *event)
{
    m_isInSight = false;
    m_thumbnails.setWidth(0);
    QListView::hideEvent(event);
}

} // namespace glovebox
