#pragma once

#include "base/Async.h"
#include "rpc/Message.h"
#include "screen/Mark.h"

#include <QImage>
#include <QTimer>
#include <QWidget>

namespace glovebox {

/// A guest's screen, fitted to the widget. It only shows: no input reaches the guest through it.
class ScreenView : public QWidget {
    Q_OBJECT

public:
    ScreenView();

    /// Takes an update of `screen.watch`. One that does not add up is ignored.
    void apply(const Message &untrusted);
    const QImage &frame() const { return m_frame; }
    /// From the guest's pixels to the widget's.
    QTransform toView() const;

    /// Shows a mark that fades.
    void flash(const Mark &mark);
    /// Shows a mark until another, or an empty one, takes its place.
    void pin(const Mark &mark);
    /// Dims the last picture of a sandbox that has ended.
    void setStale(bool stale);

    /// Covers the picture with a sentence, until that is empty again.
    void setHint(const QString &hint);

    QSize sizeHint() const override { return {800, 520}; }

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    struct Flash {
        Mark mark;
        Milliseconds since;
    };

    QRectF pictureRect() const;
    void fade();

    QImage m_frame;
    QImage m_fitted;
    QList<Flash> m_flashes;
    Mark m_pinned;
    QTimer m_fading;
    QString m_hint;
    bool m_stale = false;
};

} // namespace glovebox
