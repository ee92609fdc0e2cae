#include "web/TerminalQrCode.h"

#include <qrcodegen.hpp>

#include <array>

namespace glovebox {

QByteArray terminalQrCode(const QByteArray &text)
{
    constexpr int quietZone = 4;
    // Each character holds two modules, one above the other.
    constexpr std::array blocks{" ", "▀", "▄", "█"};
    const auto code = qrcodegen::QrCode::encodeText(text.constData(), qrcodegen::QrCode::Ecc::LOW);
    QByteArray lines;
    for (int y = -quietZone; y < code.getSize() + quietZone; y += 2) {
        lines += "\x1b[38;5;16;48;5;231m";
        for (int x = -quietZone; x < code.getSize() + quietZone; ++x)
            lines += blocks.at((code.getModule(x, y) ? 1 : 0) + (code.getModule(x, y + 1) ? 2 : 0));
        lines += "\x1b[0m\n";
    }
    return lines;
}

} // namespace glovebox
