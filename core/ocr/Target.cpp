#include "ocr/Target.h"

#include "ocr/Layout.h"
#include "ocr/Patches.h"

#include <algorithm>
#include <array>

namespace glovebox {

namespace {

constexpr int tallestControl = 120;
constexpr int maxPhrasesOnControl = 3;
constexpr int readableConfidence = 50;

QPoint gapBetween(const QRect &bounds, QPoint point)
{
    return {std::max({bounds.left() - point.x(), point.x() - bounds.right(), 0}),
            std::max({bounds.top() - point.y(), point.y() - bounds.bottom(), 0})};
}

bool hasWords(const QString &text)
{
    const auto letters = std::ranges::count_if(text, [](QChar one) { return one.isLetterOrNumber(); });
    return letters >= 2;
}

bool isIconShaped(const QRect &bounds)
{
    return 2 * bounds.width() < 3 * bounds.height();
}

/// An icon, or a row of them, reads as a few letters of which Tesseract is unsure.
bool isReadable(const TextLine &line)
{
    qsizetype maxWordLength = 0;
    for (const Word &word : line.words)
        maxWordLength = std::max(maxWordLength, word.text.size());
    if (line.confidence < (isIconShaped(line.bounds) ? 90 : readableConfidence) || !hasWords(line.text()))
        return false;
    return maxWordLength > 3 || (maxWordLength == 3 && line.confidence >= 70) || hasWords(line.surePart().text());
}

QString withoutIconsAtItsEnds(TextLine line)
{
    const TextLine sure = line.surePart();
    const auto isIcon = [&sure](const Word &word) {
        return word.text.size() <= 3 && std::ranges::none_of(word.text, [](QChar one) { return one.isDigit(); }) &&
               std::ranges::count(sure.words, word.bounds, &Word::bounds) == 0 && word.bounds.width() >= 8;
    };
    if (hasWords(sure.text()) && isIcon(line.words.back()))
        line.words.pop_back();
    if (hasWords(sure.text()) && isIcon(line.words.front()))
        line.words.erase(line.words.begin());
    return line.text();
}

std::vector<QRect> phrasesOn(const Layout &layout, int surface)
{
    std::vector<QRect> found;
    for (const Phrase &phrase : layout.phrases) {
        if (phrase.surface == surface)
            found.push_back(phrase.bounds);
    }
    return found;
}

/// The innermost one, or -1.
int surfaceAt(const Layout &layout, QPoint point)
{
    for (const Phrase &phrase : layout.phrases) {
        if (phrase.bounds.contains(point))
            return phrase.surface;
    }
    int innermost = -1;
    qint64 least = LLONG_MAX;
    for (int index = 0; index < std::ssize(layout.surfaces); ++index) {
        const QRect &bounds = layout.surfaces[index];
        const qint64 area = qint64(bounds.width()) * bounds.height();
        // A control's border belongs to it.
        if (bounds.adjusted(-2, -2, 2, 2).contains(point) && area < least) {
            innermost = index;
            least = area;
        }
    }
    return innermost;
}

std::optional<QRect> nearestOf(const std::vector<QRect> &phrases, QPoint point)
{
    const auto nearest = std::ranges::min_element(phrases, {}, [point](const QRect &bounds) {
        const QPoint gap = gapBetween(bounds, point);
        return gap.x() + 8 * gap.y();
    });
    return nearest == phrases.end() ? std::nullopt : std::optional(*nearest);
}

/// The words that name a check box, a switch or an icon.
std::optional<QRect> captionOf(const Layout &layout, const QRect &mark)
{
    constexpr int widestGap = 32;
    for (const Phrase &phrase : layout.phrases) {
        const int gap = phrase.bounds.left() - mark.right();
        if (gap > 0 && gap <= widestGap && !isIconShaped(phrase.bounds) &&
            gapBetween(mark, phrase.bounds.center()).y() == 0)
            return phrase.bounds;
    }
    return std::nullopt;
}

/// Flat buttons stand closer than two phrases do, but further apart than words. The one of them that is nearest to `x`.
QRect captionAmong(TextReader &reader, const QImage &frame, const QRect &phrase, int x)
{
    constexpr int leastInk = 36;
    const std::vector<TextLine> readings = reader.readings(frame, phrase);
    if (readings.empty() || readings.front().words.size() < 2)
        return phrase;
    // Even in a fixed-width font, a space is narrower than this.
    const qsizetype leastGap =
        std::max<qsizetype>(9, 18 * qsizetype(phrase.width()) / (10 * readings.front().text().size()));
    const QRgb paper = paperColor(frame, phrase);
    std::vector<QRect> pieces;
    for (int column = phrase.left(); column <= phrase.right(); ++column) {
        QRect ink;
        for (int y = phrase.top(); y <= phrase.bottom(); ++y)
            ink |= colorDistance(rowOf(frame, y)[column], paper) >= leastInk ? QRect(column, y, 1, 1) : QRect();
        if (ink.isNull())
            continue;
        // An icon belongs to the words after it.
        if (pieces.empty() || (column - pieces.back().right() > leastGap && !isIconShaped(pieces.back())))
            pieces.push_back(ink);
        else
            pieces.back() |= ink;
    }
    // So does one at the end to the words before it.
    if (pieces.size() > 1 && isIconShaped(pieces.back())) {
        pieces[pieces.size() - 2] |= pieces.back();
        pieces.pop_back();
    }
    return pieces.size() < 2 ? phrase : nearestOf(pieces, {x, phrase.center().y()}).value();
}

/// The word that a toolbar centres under an icon.
std::optional<QRect> captionBelow(TextReader &reader, const QImage &frame, const Layout &layout, const QRect &icon)
{
    constexpr int widestIcon = 48;
    constexpr int widestGap = 22;
    constexpr int maxOffCentre = 8;
    for (const Phrase &phrase : layout.phrases) {
        const QPoint gap = gapBetween(phrase.bounds, {icon.center().x(), icon.bottom()});
        if (icon.width() > widestIcon || phrase.bounds.top() <= icon.bottom() || gap.x() > 0 || gap.y() > widestGap)
            continue;
        const QRect caption = captionAmong(reader, frame, phrase.bounds, icon.center().x());
        if (std::abs(caption.center().x() - icon.center().x()) <= maxOffCentre)
            return caption;
    }
    return std::nullopt;
}

/// The hue of a word's ink, whatever its weight.
std::array<double, 3> tintOf(const QImage &frame, const QRect &word, QRgb paper)
{
    std::array<double, 3> sum{};
    for (int y = word.top(); y <= word.bottom(); ++y) {
        for (int x = word.left(); x <= word.right(); ++x) {
            const QRgb pixel = rowOf(frame, y)[x];
            sum[0] += qRed(pixel) - qRed(paper);
            sum[1] += qGreen(pixel) - qGreen(paper);
            sum[2] += qBlue(pixel) - qBlue(paper);
        }
    }
    const double largest = std::max({std::abs(sum[0]), std::abs(sum[1]), std::abs(sum[2]), 1.0});
    return {sum[0] / largest, sum[1] / largest, sum[2] / largest};
}

/// A link inside a sentence differs from it in colour.
TextLine wordsOfOneColor(const QImage &frame, const TextLine &line, QPoint point)
{
    constexpr double sameTint = 0.25;
    const QRgb paper = paperColor(frame, line.bounds);
    const auto clicked = std::ranges::min_element(
        line.words, {}, [point](const Word &word) { return gapBetween(word.bounds, point).x(); });
    if (clicked == line.words.end())
        return line;
    const auto tint = tintOf(frame, clicked->bounds, paper);
    const auto differs = [&](const Word &word) {
        return !std::ranges::equal(tint, tintOf(frame, word.bounds, paper),
                                   [](double a, double b) { return std::abs(a - b) < sameTint; });
    };
    TextLine part{.words = {std::find_if(std::reverse_iterator(clicked), line.words.rend(), differs).base(),
                            std::find_if(clicked, line.words.end(), differs)},
                  .confidence = line.confidence};
    for (const Word &word : part.words)
        part.bounds |= word.bounds;
    return part.text().size() > 2 && hasWords(part.text()) ? part : line;
}

/// Reads the phrases as one label.
Target readLabel(TextReader &reader, const QImage &frame, const std::vector<QRect> &phrases,
                 std::optional<QPoint> inSentence)
{
    Target target;
    QStringList parts;
    for (const QRect &phrase : phrases) {
        std::vector<TextLine> readings = reader.readings(frame, phrase);
        if (inSentence) {
            for (TextLine &reading : readings)
                reading = wordsOfOneColor(frame, reading, *inSentence);
        }
        target.bounds |= readings.empty() ? phrase : readings.front().bounds;
        for (const TextLine &reading : readings)
            target.alternatives += reading.text();
        if (!readings.empty() && isReadable(readings.front()))
            parts += withoutIconsAtItsEnds(readings.front());
    }
    target.label = parts.join(' ');
    target.alternatives.removeIf([&target](const QString &text) { return text == target.label || !hasWords(text); });
    target.alternatives.removeDuplicates();
    return target;
}

Target readBox(TextReader &reader, const QImage &frame, const QRect &box, const std::vector<QRect> &phrases,
               QPoint point)
{
    const QRect nearest = nearestOf(phrases, point).value();
    std::vector<QRect> stacked;
    std::ranges::copy_if(phrases, std::back_inserter(stacked), [&nearest](const QRect &phrase) {
        return phrase.left() <= nearest.right() && nearest.left() <= phrase.right();
    });
    Target target = readLabel(reader, frame, stacked, {});
    // Two phrases side by side are two flat buttons on a bar, unless one is only an icon or a price.
    const bool isOneControl = stacked.size() == phrases.size() || target.label.isEmpty() ||
                              std::ranges::any_of(target.label, [](QChar one) { return one.isDigit(); });
    if (isOneControl)
        target = readLabel(reader, frame, phrases, {});
    target.bounds = isOneControl ? box : target.bounds.adjusted(-6, -6, 6, 6) & box;
    target.isBoxed = true;
    return target;
}

Target readLoose(TextReader &reader, const QImage &frame, const Layout &layout, const QRect &phrase, QPoint point)
{
    constexpr int maxLabelLength = 480;
    constexpr int besideIcon = 12;
    const int middle = std::clamp(point.x(), phrase.left(), phrase.right());
    const int left = std::clamp(middle - maxLabelLength / 2, phrase.left(),
                                std::max(phrase.left(), phrase.right() - maxLabelLength));
    const QRect part = phrase & QRect(left, phrase.top(), maxLabelLength + 1, phrase.height());
    const QRect words = isIconShaped(part) ? captionOf(layout, part).value_or(part) : part;
    Target target = readLabel(reader, frame, {captionAmong(reader, frame, words, point.x())}, point);
    // Some icons, such as three dots, are too small to be a phrase, so the nearest one may be a neighbour.
    const QRect icon = gapBetween(part, point).x() <= besideIcon ? part : QRect(point, point).adjusted(-8, -8, 8, 8);
    if (const auto caption = target.label.isEmpty() ? captionBelow(reader, frame, layout, icon) : std::nullopt) {
        target = readLabel(reader, frame, {*caption}, {});
        target.bounds |= icon;
    }
    target.bounds = (target.bounds | QRect(point, point)).adjusted(-3, -3, 3, 3) & frame.rect();
    return target;
}

/// For text on a picture, where there is no plain surface to go by.
Target readBlindly(TextReader &reader, const QImage &frame, QPoint point)
{
    constexpr int sure = 75;
    const QRect strip = QRect(point - QPoint(90, 12), QSize(180, 25)) & frame.rect();
    const std::vector<TextLine> readings = reader.readings(frame, strip);
    if (!readings.empty() && readings.front().confidence >= sure && hasWords(readings.front().text()))
        return {strip, readings.front().text()};
    return {QRect(point - QPoint(16, 16), QSize(33, 33)) & frame.rect()};
}

} // namespace

Target readTarget(TextReader &reader, const QImage &frame, QPoint point)
{
    constexpr int widestSwitch = 64;
    constexpr QPoint farthestLooseText(140, 12);
    const QRect band(0, point.y() - tallestControl, frame.width(), 2 * tallestControl + 1);
    const Layout layout = Layout::of(frame, band);
    const int surface = surfaceAt(layout, point);
    if (surface < 0)
        return readBlindly(reader, frame, point);

    const QRect box = layout.surfaces[surface];
    const std::vector<QRect> phrases = phrasesOn(layout, surface);
    if (box.height() <= tallestControl && std::ssize(phrases) <= maxPhrasesOnControl) {
        Target target =
            phrases.empty() ? Target{.bounds = box, .isBoxed = true} : readBox(reader, frame, box, phrases, point);
        if (const auto caption = captionOf(layout, box);
            target.label.isEmpty() && box.width() <= widestSwitch && caption)
            return readLoose(reader, frame, layout, *caption, point);
        return target;
    }
    const auto nearest = nearestOf(phrases, point);
    if (const QPoint gap = nearest ? gapBetween(*nearest, point) : 2 * farthestLooseText;
        gap.x() <= farthestLooseText.x() && gap.y() <= farthestLooseText.y())
        return readLoose(reader, frame, layout, *nearest, point);
    return readBlindly(reader, frame, point);
}

std::vector<Target> readButtons(TextReader &reader, const QImage &frame, const QRect &area)
{
    constexpr size_t maxButtons = 40;
    const Layout layout = Layout::of(frame, area);
    std::vector<Target> buttons;
    for (int surface = 0; surface < std::ssize(layout.surfaces) && buttons.size() < maxButtons; ++surface) {
        const QRect &box = layout.surfaces[surface];
        const std::vector<QRect> phrases = phrasesOn(layout, surface);
        // A title bar or a row of a list has its text at one end, and a button in the middle.
        const auto isCentred = [&box](const QRect &phrase) {
            return std::abs(phrase.center().x() - box.center().x()) <= box.width() / 4;
        };
        if (box.height() > tallestControl || 3 * box.width() > 2 * frame.width() ||
            std::ssize(phrases) > maxPhrasesOnControl || std::ranges::none_of(phrases, isCentred))
            continue;
        if (Target button = readBox(reader, frame, box, phrases, box.center()); !button.label.isEmpty())
            buttons.push_back(std::move(button));
    }
    return buttons;
}

QRect surroundingsOf(const QRect &target)
{
    return target.adjusted(-320, -200, 320, 80);
}

QString readAround(TextReader &reader, const QImage &frame, const QRect &target)
{
    constexpr size_t maxLines = 24;
    const QRect area = surroundingsOf(target);
    // Whole lines, since half an amount is worse than none.
    std::vector<Phrase> phrases = Layout::of(frame, {0, area.top() - 20, frame.width(), area.height() + 40}).phrases;
    std::erase_if(phrases, [&](const Phrase &phrase) {
        return !phrase.bounds.intersects(area) || target.contains(phrase.bounds) || phrase.bounds.width() < 4;
    });
    while (phrases.size() > maxLines) {
        phrases.erase(std::ranges::max_element(phrases, {}, [&target](const Phrase &phrase) {
            return gapBetween(phrase.bounds, target.center()).manhattanLength();
        }));
    }
    std::vector<TextLine> lines;
    for (const Phrase &phrase : phrases) {
        const std::vector<TextLine> readings = reader.readings(frame, phrase.bounds);
        if (readings.empty() || readings.front().confidence < readableConfidence)
            continue;
        if (const TextLine sure = readings.front().surePart(); !sure.words.empty())
            lines.push_back(sure);
    }
    return joinedText(lines);
}

} // namespace glovebox
