#pragma once

#include "replay/Outline.h"

#include <QWidget>

namespace glovebox {

class Recording;

/// A session from left to right, in lanes. A click on a mark chooses its step, a drag scrubs, and the wheel zooms.
class Timeline : public QWidget {
    Q_OBJECT

public:
    explicit Timeline(const Recording &recording);

    void setPosition(Moment position);
    /// -1 for none.
    void setSelected(int step);
    /// Where a moment lies in a lane.
    QPoint placeOf(Moment moment, Lane lane) const;

Q_SIGNALS:
    void scrubbed(glovebox::Moment moment);
    void stepChosen(int step);

protected:
    void paintEvent(QPaintEvent *event) override;
    void changeEvent(QEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;

private:
    int laneHeight() const;
    QRect track() const;
    QRect rectOf(Lane lane) const;
    qreal xOf(Moment moment) const;
    Moment momentAt(qreal x) const;
    QRectF barOf(const ReplayStep &step, Lane lane) const;
    int stepNear(QPoint point) const;
    void setRange(Moment from, Moment length);

    void drawLanes();
    void paintRuler(QPainter &painter) const;
    void paintLane(QPainter &painter, Lane lane) const;
    void paintLink(QPainter &painter, const Outline::Link &link) const;
    void paintPlayhead(QPainter &painter) const;

    const Recording &m_recording;
    /// The part that is in view.
    Moment m_from = 0;
    Moment m_length = 1;
    Moment m_position = 0;
    int m_selected = -1;
    QPoint m_pressed;
    bool m_isScrubbing = false;
    /// All but the playhead and the selection, which change at every frame.
    QPixmap m_lanes;
};

} // namespace glovebox
