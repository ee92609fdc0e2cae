#pragma once

#include <QImage>
#include <QWidget>

namespace glovebox {

/// A QR code, black on white under any theme, since cameras expect that.
class QrCodeView : public QWidget {
public:
    QrCodeView();

    /// Of up to 400 bytes. Empty clears it.
    void setText(const QByteArray &text);

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    /// A pixel for each module.
    QImage m_modules;
};

} // namespace glovebox
