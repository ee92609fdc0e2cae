#pragma once

#include "ocr/Tesseract.h"

#include <QCache>
#include <QImage>

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

namespace glovebox {

struct Word {
    QString text;
    QRect bounds;
    int confidence = 0;
};

/// One line as one language reads it. The text is the guest's.
struct TextLine {
    std::vector<Word> words;
    QRect bounds;
    /// From 0 to about 100.
    int confidence = 0;

    QString text() const;
    /// Without the words that are more likely an icon or a misreading.
    TextLine surePart() const;
};

/// Reads lines of text through Tesseract. Every call blocks, so it belongs on a worker. Frames have 32 bits a pixel.
class TextReader {
public:
    enum class Languages { All, English };

    /// Loads English. The other languages are loaded when English is unsure of a line.
    static Result<std::shared_ptr<TextReader>> load();
    /// The names of Tesseract's data files for those.
    static QStringList otherLanguages();
    /// Those of them that are not installed.
    QStringList missingLanguages();

    /// Fails once Tesseract has, since all lines read as nothing from then on.
    Result<> status() const;

    /// The line within `bounds`, whatever its colours: each likely reading, the best first.
    std::vector<TextLine> readings(const QImage &frame, const QRect &bounds, Languages languages = Languages::All);
    /// The text in `area`, or on the whole frame, in reading order. Lines that were read before cost next to nothing.
    std::vector<TextLine> words(const QImage &frame, QRect area = {}, size_t maxLines = 400);

    /// Once it has worked so much longer, lines that are not known yet read as nothing. Loading a
    /// language happens once and does not count, or the first screens would be read less well than later ones.
    void limitWork(std::chrono::milliseconds limit);
    bool isOutOfTime() const;

private:
    std::chrono::microseconds work() const;
    TextLine readSheet(const QString &language, const QImage &sheet, QSize inkSize);
    std::vector<TextLine> recognise(const QImage &ink, Languages tried);

    Tesseract m_tesseract;
    std::chrono::microseconds m_workOfTesseract{0};
    /// By a hash of the pixels, with bounds that count from the line's corner.
    QCache<QByteArray, std::vector<TextLine>> m_known{2000};
    /// The language that read the last line that English could not.
    QString m_lastLanguage;
    std::optional<std::chrono::microseconds> m_workEnds;
};

/// The middling colour just above and below `bounds`, which lie on the frame.
QRgb paperColor(const QImage &frame, const QRect &bounds);

/// Phrases of one row are joined by spaces.
QString joinedText(const std::vector<TextLine> &lines);

} // namespace glovebox
