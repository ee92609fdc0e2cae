#include "replay/Timeline.h"

#include "look/Fonts.h"
#include "replay/Recording.h"
#include "widgets/Parts.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include <array>
#include <cmath>

namespace glovebox {

namespace {

constexpr std::array allLanes{Lane::Actions, Lane::Decisions, Lane::Network, Lane::Transfers};

Tone toneIn(const ReplayStep &step, Lane lane)
{
    const Tone tone = lane == Lane::Decisions && step.decision != Tone::Plain ? step.decision : step.tone;
    if (tone != Tone::Plain)
        return tone;
    return lane == Lane::Network ? Tone::Muted : Tone::Accent;
}

} // namespace

Timeline::Timeline(const Recording &recording) : m_recording(recording)
{
    named(this, "timeline", tr("Timeline"));
    setFixedHeight(5 * laneHeight() + 8);
    setCursor(Qt::PointingHandCursor);
    connect(&recording, &Recording::opened, this, [this] { setRange(0, m_recording.span().end); });
    connect(&recording, &Recording::outlined, this, [this] { setRange(m_from, m_length); });
}

void Timeline::setRange(Moment from, Moment length)
{
    constexpr Moment shortest = 1000;
    const Span &span = m_recording.span();
    const Moment whole = std::max(shortest, span.end - span.start);
    m_length = std::clamp(length, shortest, whole);
    m_from = std::clamp(from, span.start, span.start + whole - m_length);
    m_lanes = {};
    update();
}

void Timeline::setPosition(Moment position)
{
    m_position = position;
    if (position < m_from || position > m_from + m_length)
        setRange(position - m_length / 10, m_length);
    update();
}

void Timeline::setSelected(int step)
{
    m_selected = step;
    update();
}

int Timeline::laneHeight() const
{
    return fontMetrics().height() + 5;
}

QRect Timeline::track() const
{
    return rect().adjusted(13 * fontMetrics().averageCharWidth(), laneHeight(), -20, -8);
}

QRect Timeline::rectOf(Lane lane) const
{
    return {track().left(), track().top() + static_cast<int>(lane) * laneHeight(), track().width(), laneHeight()};
}

qreal Timeline::xOf(Moment moment) const
{
    const qreal share = static_cast<qreal>(moment - m_from) / static_cast<qreal>(m_length);
    return track().left() + std::clamp(share, -1.0, 2.0) * track().width();
}

Moment Timeline::momentAt(qreal x) const
{
    return m_from + qRound64((x - track().left()) / track().width() * static_cast<qreal>(m_length));
}

QPoint Timeline::placeOf(Moment moment, Lane lane) const
{
    return {qRound(xOf(moment)), rectOf(lane).center().y()};
}

// An action is shown from when it went ahead, and the wait before that belongs to its decision.
QRectF Timeline::barOf(const ReplayStep &step, Lane lane) const
{
    const bool isWait = lane == Lane::Decisions;
    const qreal left = xOf(isWait ? step.moment : step.decided);
    const qreal right = xOf(isWait || lane == Lane::Network ? step.decided : step.end);
    const bool refused = toneIn(step, lane) == Tone::Danger;
    const qreal narrowest = refused ? 6 : 4;
    const QRectF room = QRectF(rectOf(lane)).adjusted(0, refused ? 2 : 5, 0, refused ? -2 : -5);
    return {left - narrowest / 2, room.top(), std::max(narrowest, right - left), room.height()};
}

int Timeline::stepNear(QPoint point) const
{
    const auto *lane = std::ranges::find_if(allLanes, [&](Lane one) { return rectOf(one).contains(point); });
    int nearest = -1;
    qreal least = 5;
    for (int index = 0; lane != allLanes.end() && index < m_recording.outline().size(); ++index) {
        const ReplayStep &step = m_recording.outline().steps[index];
        if (!step.isIn(*lane))
            continue;
        const QRectF bar = barOf(step, *lane);
        const qreal distance = std::max({0.0, bar.left() - point.x(), point.x() - bar.right()});
        if (const qreal rank = distance - (step.wasRefused() ? 0.5 : 0); rank < least) {
            least = rank;
            nearest = index;
        }
    }
    return nearest;
}

void Timeline::mousePressEvent(QMouseEvent *event)
{
    m_pressed = event->position().toPoint();
    const int step = stepNear(m_pressed);
    m_isScrubbing = step < 0;
    if (m_isScrubbing)
        mouseMoveEvent(event);
    else
        Q_EMIT stepChosen(step);
}

void Timeline::mouseMoveEvent(QMouseEvent *event)
{
    m_isScrubbing = m_isScrubbing || std::abs(event->position().x() - m_pressed.x()) > 4;
    if (m_isScrubbing)
        Q_EMIT scrubbed(std::clamp(momentAt(event->position().x()), m_from, m_from + m_length));
}

void Timeline::wheelEvent(QWheelEvent *event)
{
    const qreal factor = std::pow(0.75, std::clamp(event->angleDelta().y() / 120.0, -10.0, 10.0));
    const Moment fixed = momentAt(event->position().x());
    const Moment sideways = m_length * event->angleDelta().x() / 1200;
    setRange(fixed - qRound64(static_cast<qreal>(fixed - m_from) * factor) - sideways,
             qRound64(static_cast<qreal>(m_length) * factor));
}

void Timeline::changeEvent(QEvent *)
{
    m_lanes = {};
}

void Timeline::paintEvent(QPaintEvent *)
{
    if (m_lanes.size() != size() * devicePixelRatioF())
        drawLanes();
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_lanes);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(track().adjusted(-7, -laneHeight(), 7, 4));
    painter.setPen(QPen(colors().text, 1.5));
    for (const Lane lane : allLanes) {
        if (m_selected >= 0 && m_recording.outline().steps[m_selected].isIn(lane))
            painter.drawRoundedRect(barOf(m_recording.outline().steps[m_selected], lane).adjusted(-2, -2, 2, 2), 3, 3);
    }
    for (const Outline::Link &link : m_recording.outline().links) {
        if (link.request == m_selected || link.origin == m_selected)
            paintLink(painter, link);
    }
    paintPlayhead(painter);
}

void Timeline::drawLanes()
{
    m_lanes = QPixmap(size() * devicePixelRatioF());
    m_lanes.setDevicePixelRatio(devicePixelRatioF());
    m_lanes.fill(colors().surface);
    QPainter painter(&m_lanes);
    painter.setFont(fontFor(TextStyle::Small));
    painter.setPen(colors().muted);
    const QStringList names{tr("Actions"), tr("Decisions"), tr("Network"), tr("Transfers")};
    for (const Lane lane : allLanes) {
        const QRect room = rectOf(lane);
        painter.drawText(QRect(16, room.top(), room.left(), room.height()), Qt::AlignVCenter,
                         names[static_cast<int>(lane)]);
        painter.fillRect(room.adjusted(-4, 1, 4, -1), blended(colors().surface, colors().text, 0.1F));
    }
    QColor wash = colors().surface;
    wash.setAlphaF(0.65F);
    for (const Outline::Stretch &idle : m_recording.outline().idle) {
        if (const qreal width = xOf(idle.to) - xOf(idle.from); width >= 1)
            painter.fillRect(QRectF(xOf(idle.from), track().top(), width, track().height()) & track(), wash);
    }
    paintRuler(painter);
    painter.setClipRect(track().adjusted(-4, 0, 4, 0));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (const Lane lane : allLanes)
        paintLane(painter, lane);
    painter.setPen(QPen(colors().of(Tone::Warning), 1.2));
    painter.setBrush(Qt::NoBrush);
    for (const Outline::Link &link : m_recording.outline().links)
        paintLink(painter, link);
}

void Timeline::paintLink(QPainter &painter, const Outline::Link &link) const
{
    const auto placeOfStep = [this](int index) {
        const ReplayStep &step = m_recording.outline().steps[index];
        return QPointF(placeOf(step.moment, std::min(step.lane, Lane::Transfers)));
    };
    const QPointF from = placeOfStep(link.origin);
    const QPointF to = placeOfStep(link.request);
    const qreal low = track().bottom();
    QPainterPath arc(from);
    arc.cubicTo({from.x(), low}, {to.x(), low}, to);
    painter.drawPath(arc);
    painter.drawEllipse(from, 2.5, 2.5);
}

void Timeline::paintRuler(QPainter &painter) const
{
    constexpr Moment second = 1000;
    constexpr qreal leastGap = 80;
    const auto least = qRound64(static_cast<qreal>(m_length) * leastGap / std::max(1, track().width()));
    Moment gap = 3600 * second * (least / (3600 * second) + 1);
    for (const Moment seconds : {1800, 600, 300, 120, 60, 30, 10, 5, 2, 1})
        gap = seconds * second >= least ? seconds * second : gap;
    const Moment start = m_recording.span().start;
    for (Moment tick = (m_from - start + gap - 1) / gap * gap; start + tick <= m_from + m_length; tick += gap) {
        const int x = qRound(xOf(start + tick));
        painter.fillRect(x, track().top() - 4, 1, track().height() + 4, colors().border);
        painter.drawText(QRect(x - 50, 0, 100, laneHeight() - 3), Qt::AlignCenter, clockTime(tick));
    }
}

void Timeline::paintLane(QPainter &painter, Lane lane) const
{
    // Refusals come last, so that nothing covers them however crowded the lane is.
    for (const bool refusals : {false, true}) {
        qreal covered = track().left() - 4;
        for (const ReplayStep &step : m_recording.outline().steps) {
            if (!step.isIn(lane) || (toneIn(step, lane) == Tone::Danger) != refusals)
                continue;
            const QRectF bar = barOf(step, lane);
            if (bar.right() < covered + 1 || bar.left() > track().right() + 4)
                continue;
            covered = bar.left() + 3;
            painter.setBrush(blended(colors().surface, colors().of(toneIn(step, lane)), refusals ? 1 : 0.75F));
            painter.drawRoundedRect(bar, 2, 2);
        }
    }
}

void Timeline::paintPlayhead(QPainter &painter) const
{
    const qreal x = xOf(m_position);
    const qreal top = track().top();
    painter.setPen(QPen(colors().text, 1.5));
    painter.drawLine(QPointF(x, top), QPointF(x, track().bottom() + 3));
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().text);
    painter.drawPolygon(QPolygonF({{x - 5, top - 6}, {x + 5, top - 6}, {x, top + 1}}));
}

} // namespace glovebox
