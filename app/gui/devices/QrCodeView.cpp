#include "devices/QrCodeView.h"

#include <QPainter>

#include <qrcodegen.hpp>

namespace glovebox {

QrCodeView::QrCodeView()
{
    setFixedSize(210, 210);
}

void QrCodeView::setText(const QByteArray &text)
{
    constexpr int quietZone = 4;
    constexpr qsizetype maxLength = 400;
    m_modules = {};
    if (!text.isEmpty() && text.size() <= maxLength) {
        const auto code = qrcodegen::QrCode::encodeText(text.constData(), qrcodegen::QrCode::Ecc::LOW);
        const int side = code.getSize() + 2 * quietZone;
        m_modules = QImage(side, side, QImage::Format_RGB32);
        for (int y = 0; y < side; ++y) {
            for (int x = 0; x < side; ++x)
                m_modules.setPixelColor(x, y, code.getModule(x - quietZone, y - quietZone) ? Qt::black : Qt::white);
        }
    }
    update();
}

void QrCodeView::paintEvent(QPaintEvent * /*event*/)
{
    if (m_modules.isNull())
        return;
    QPainter painter(this);
    painter.fillRect(rect(), Qt::white);
    // Whole pixels keep the modules equal.
    const int side = width() / m_modules.width() * m_modules.width();
    const int margin = (width() - side) / 2;
    painter.drawImage(QRect(margin, margin, side, side), m_modules);
}

} // namespace glovebox
