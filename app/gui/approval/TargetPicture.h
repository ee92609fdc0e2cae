#pragma once

#include "screen/Mark.h"

#include <QImage>
#include <QWidget>

namespace glovebox {

/// The screen as it was when a request was raised, with the target marked and enlarged.
class TargetPicture : public QWidget {
    Q_OBJECT

public:
    /// Side by side leaves room for a request's fields.
    enum class Arrangement { Stacked, SideBySide };

    /// The whole screen is at most `tallest` high.
    TargetPicture(QImage picture, Mark mark, int tallest, Arrangement arrangement);

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    QSize overviewSize(int width) const;
    /// The part of the picture that fills a close-up of this size.
    QRectF enlargedPart(QSize closeUp) const;
    void paintOverview(QPainter &painter, const QRect &area);
    void paintCloseUp(QPainter &painter, const QRect &area) const;

    QImage m_picture;
    QImage m_overview;
    Mark m_mark;
    int m_tallest;
    bool m_isSideBySide;
};

} // namespace glovebox
