#include "look/Icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

#include <optional>

namespace glovebox {

namespace {

class DrawingEngine : public QIconEngine {
public:
    DrawingEngine(QString name, std::optional<Tone> tone) : m_name(std::move(name)), m_tone(tone) {}

    QIconEngine *clone() const override { return new DrawingEngine(m_name, m_tone); }

    QList<QSize> availableSizes(QIcon::Mode, QIcon::State) override { return {{32, 32}, {64, 64}, {128, 128}}; }

    void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State) override
    {
        QColor color = colors().of(m_tone.value_or(Tone::Plain));
        color.setAlphaF(mode == QIcon::Disabled ? 0.4F : 1);
        const QString key = m_name + color.name(QColor::HexArgb) + QString::number(size.width());
        QPixmap drawing;
        if (size.isEmpty() || QPixmapCache::find(key, &drawing))
            return drawing;

        drawing = QPixmap(size);
        drawing.fill(Qt::transparent);
        QPainter painter(&drawing);
        QSvgRenderer(":/icons/" + m_name + ".svg").render(&painter);
        if (m_tone) {
            painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
            painter.fillRect(drawing.rect(), color);
        }
        painter.end();
        QPixmapCache::insert(key, drawing);
        return drawing;
    }

private:
    QString m_name;
    std::optional<Tone> m_tone;
};

} // namespace

QIcon icon(const QString &name, Tone tone)
{
    return QIcon(new DrawingEngine(name, tone));
}

QIcon applicationIcon()
{
    return QIcon(new DrawingEngine("glovebox", std::nullopt));
}

} // namespace glovebox
