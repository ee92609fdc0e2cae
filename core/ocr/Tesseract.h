#pragma once

#include "base/Descriptor.h"

#include <QImage>
#include <QJsonObject>

namespace glovebox {

/// The program glovebox-ocr, which runs for as long as this lives. Every call blocks.
class Tesseract {
public:
    Tesseract() = default;
    ~Tesseract();
    Tesseract(const Tesseract &) = delete;
    Tesseract &operator=(const Tesseract &) = delete;

    Result<> start();
    /// {"installed"} and, for a line in shades of grey, {"words": [[text, left, right, confidence]], "work_us"}.
    /// Empty once the program has failed.
    QJsonObject read(const QString &language, const QImage &line = {});
    bool hasFailed() const { return !m_socket.isOpen(); }

private:
    Descriptor m_socket;
    pid_t m_process = 0;
};

} // namespace glovebox
