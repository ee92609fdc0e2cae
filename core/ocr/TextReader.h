#pragma once

#include "base/Result.h"

#include <QCache>
#include <QImage>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace tesseract {
class TessBaseAPI;
}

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

/// Tesseract, kept loaded. Every call blocks, so it belongs on a worker. Frames have 32 bits a pixel.
class TextReader {
public:
    enum class Languages { All, English };

    /// Loads English. The other languages are loaded when English is unsure of a line.
    static Result<std::shared_ptr<TextReader>> load();
    /// The names of Tesseract's data files for those.
    static QStringList otherLanguages();
    /// Those of them that are not installed.
    QStringList missingLanguages();

    TextReader();
    ~TextReader();
    TextReader(const TextReader &) = delete;
    TextReader &operator=(const TextReader &) = delete;

    /// The line within `bounds`, whatever its colours: each likely reading, the best first.
    std::vector<TextLine> readings(const QImage &frame, const QRect &bounds, Languages languages = Languages::All);
    /// The text in `area`, or on the whole frame, in reading order. Lines that were read before cost next to nothing.
    std::vector<TextLine> words(const QImage &frame, QRect area = {}, size_t mostLines = 400);

    /// Once this thread has worked so much longer, lines that are not known yet read as nothing. Loading a
    /// language happens once and does not count, or the first screens would be read less well than later ones.
    void limitWork(std::chrono::milliseconds limit);
    bool isOutOfTime() const;

private:
    tesseract::TessBaseAPI *engineFor(const QString &language);
    std::vector<TextLine> recognise(const QImage &ink, Languages tried);

    /// Null for a language that could not be loaded.
    std::map<QString, std::shared_ptr<tesseract::TessBaseAPI>> m_engines;
    /// By a hash of the pixels, with bounds that count from the line's corner.
    QCache<QByteArray, std::vector<TextLine>> m_known{2000};
    /// The language that read the last line that English could not.
    QString m_lastLanguage;
    std::optional<std::chrono::milliseconds> m_workEnds;
};

/// The middling colour just above and below `bounds`, which lie on the frame.
QRgb paperColor(const QImage &frame, const QRect &bounds);

/// Phrases of one row are joined by spaces.
QString joinedText(const std::vector<TextLine> &lines);

} // namespace glovebox
