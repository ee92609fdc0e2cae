#include "elements/PixelReading.h"

#include <algorithm>

namespace glovebox {

namespace {

/// Tesseract doubts paths and numbers, and an agent is better off with those than without.
QString likelyText(const TextLine &line)
{
    constexpr int fairConfidence = 60;
    constexpr qsizetype longestIcon = 2;
    const QString whole = line.text();
    return line.confidence >= fairConfidence && whole.size() > longestIcon ? whole : line.surePart().text();
}

} // namespace

void readUndescribed(TextReader &reader, const QImage &frame, ScreenWindow &window)
{
    constexpr size_t maxPhrases = 600;
    if (window.undescribed.isEmpty())
        return;
    for (const TextLine &line : reader.words(frame, window.undescribed.boundingRect(), maxPhrases)) {
        const QString text = likelyText(line);
        if (!text.isEmpty() && window.undescribed.contains(line.bounds.center()))
            addInReadingOrder(window.lines, {.role = "text", .name = text, .bounds = line.bounds});
    }
    window.isIncomplete = window.isIncomplete || reader.isOutOfTime();
}

bool isStillShown(TextReader &reader, const QImage &frame, const ElementLine &line)
{
    return std::ranges::all_of(line, [&](const Element &element) {
        if (!element.id.isEmpty())
            return true;
        const std::vector<TextLine> readings = reader.readings(frame, element.bounds);
        return !readings.empty() && likelyText(readings.front()) == element.name;
    });
}

} // namespace glovebox
