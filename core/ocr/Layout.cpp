#include "ocr/Layout.h"

#include "ocr/Patches.h"

#include <algorithm>

namespace glovebox {

namespace {

/// Any more, and a pale button would leak into a white page through its soft corners.
constexpr int gradientStep = 2;
/// A button that fades from top to bottom changes faster, but in whole rows.
constexpr int gradientStepOfRows = 3;
constexpr int leastInkContrast = 36;
constexpr int tallestGlyph = 80;
/// Dots, accents and dashes are lower.
constexpr int lowestLetter = 6;
constexpr size_t maxGlyphs = 12'000;
constexpr int noSurface = -1;

/// The area, cut into stretches of nearly one colour.
std::vector<Run> colorRuns(const QImage &frame, const QRect &area)
{
    std::vector<Run> runs;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        const QRgb *row = rowOf(frame, y);
        int left = area.left();
        for (int x = left + 1, end = area.right() + 1; x <= end; ++x) {
            if (x == end || (row[x] != row[x - 1] && colorDistance(row[x], row[x - 1]) > gradientStep))
                runs.push_back({y, std::exchange(left, x), x - 1});
        }
    }
    return runs;
}

/// Whether a patch of one colour is something to write on, and not a stroke or a border.
bool isSurface(const Patch &patch, int fullRows)
{
    const int width = patch.bounds.width();
    const int height = patch.bounds.height();
    const double filled = double(patch.area) / (qint64(width) * height);
    if (height < 12 || width < 22)
        return false;
    if (width >= 56)
        return filled >= 0.45 || (filled >= 0.1 && patch.area >= 20 * qint64(width + height));
    return filled >= 0.6 && fullRows >= 4 && 5 * width >= 6 * height;
}

/// Replaces each run's patch by its surface.
std::vector<QRect> findSurfaces(const QImage &frame, std::vector<Run> &runs)
{
    const auto hasSameColor = [&frame](const Run &above, const Run &below) {
        const int left = std::max(above.left, below.left);
        const int right = std::min(above.right, below.right);
        const int step = right - left >= 6 ? gradientStepOfRows : gradientStep;
        // A run's colour can drift along its length.
        const auto matchesAt = [&](int x) {
            return colorDistance(rowOf(frame, above.y)[x], rowOf(frame, below.y)[x]) <= step;
        };
        return matchesAt((left + right) / 2) || matchesAt(left) || matchesAt(right);
    };
    const std::vector<Patch> patches = joinRuns(runs, 0, hasSameColor);
    std::vector<int> fullRows(patches.size());
    for (const Run &run : runs)
        fullRows[run.patch] += 10 * (run.right - run.left + 1) >= 8 * patches[run.patch].bounds.width() ? 1 : 0;

    std::vector<QRect> surfaces;
    std::vector<int> surfaceOf(patches.size(), noSurface);
    for (size_t index = 0; index < patches.size(); ++index) {
        if (isSurface(patches[index], fullRows[index])) {
            surfaceOf[index] = static_cast<int>(surfaces.size());
            surfaces.push_back(patches[index].bounds);
        }
    }
    for (Run &run : runs)
        run.patch = surfaceOf[run.patch];
    return surfaces;
}

/// The thin line round a group of controls. Where a legend interrupts it, it has one surface on both sides.
bool isFrame(const Patch &mark, int maxRunLength)
{
    const QSize size = mark.bounds.size();
    return size.width() >= 40 && size.height() >= 20 && 10 * maxRunLength >= 7 * size.width() &&
           mark.area <= 4 * qint64(size.width() + size.height());
}

/// The marks that lie on one surface. A border lies between two.
std::vector<Phrase> findGlyphs(const QImage &frame, const std::vector<Run> &runs)
{
    struct Setting {
        int surface = noSurface;
        bool isBorder = false;
        int contrast = 0;
        int maxRunLength = 0;
    };
    std::vector<Run> ink;
    std::vector<Setting> settings;
    for (size_t index = 0; index < runs.size(); ++index) {
        if (runs[index].patch != noSurface)
            continue;
        const size_t first = index;
        const int y = runs[first].y;
        while (index + 1 < runs.size() && runs[index + 1].y == y && runs[index + 1].patch == noSurface)
            ++index;
        ink.push_back({y, runs[first].left, runs[index].right});
        const int before = first > 0 && runs[first - 1].y == y ? runs[first - 1].patch : noSurface;
        const int after = index + 1 < runs.size() && runs[index + 1].y == y ? runs[index + 1].patch : noSurface;
        Setting setting{std::max(before, after), before != after && std::min(before, after) != noSurface};
        if (setting.surface != noSurface) {
            const QRgb *row = rowOf(frame, y);
            const QRgb paper = row[before != noSurface ? ink.back().left - 1 : ink.back().right + 1];
            for (size_t part = first; part <= index; ++part)
                setting.contrast = std::max(setting.contrast, colorDistance(row[runs[part].left], paper));
        }
        settings.push_back(setting);
    }

    const std::vector<Patch> marks = joinRuns(ink, 1, {});
    std::vector<Setting> ofMark(marks.size());
    for (size_t index = 0; index < ink.size(); ++index) {
        Setting &mark = ofMark[ink[index].patch];
        mark.surface = std::max(mark.surface, settings[index].surface);
        mark.isBorder = mark.isBorder || settings[index].isBorder;
        mark.contrast = std::max(mark.contrast, settings[index].contrast);
        mark.maxRunLength = std::max(mark.maxRunLength, ink[index].right - ink[index].left + 1);
    }
    std::vector<Phrase> glyphs;
    for (size_t index = 0; index < marks.size() && glyphs.size() < maxGlyphs; ++index) {
        const QRect &bounds = marks[index].bounds;
        const bool isRule = bounds.height() <= 3 && bounds.width() > 24;
        if (!ofMark[index].isBorder && ofMark[index].contrast >= leastInkContrast && !isRule &&
            bounds.height() <= tallestGlyph && !isFrame(marks[index], ofMark[index].maxRunLength))
            glyphs.push_back({bounds, ofMark[index].surface});
    }
    return glyphs;
}

int widestSpace(int lineHeight)
{
    return std::max(15, lineHeight);
}

/// Joins the pieces that follow each other on a line.
std::vector<Phrase> joinAlongLines(std::vector<Phrase> pieces)
{
    std::ranges::sort(pieces, {}, [](const Phrase &piece) { return piece.bounds.left(); });
    std::vector<Phrase> phrases;
    std::vector<size_t> open;
    for (const Phrase &piece : pieces) {
        const QRect &next = piece.bounds;
        std::erase_if(open, [&](size_t index) { return phrases[index].bounds.right() + tallestGlyph < next.left(); });
        const auto continued = std::ranges::find_if(open, [&](size_t index) {
            const QRect &line = phrases[index].bounds;
            const int lower = std::min(line.height(), next.height());
            const int higher = std::max(line.height(), next.height());
            const int shared = std::min(line.bottom(), next.bottom()) - std::max(line.top(), next.top()) + 1;
            // An icon makes its line far taller than the small letters in a word. What is taller still is a border.
            constexpr int tallestIcon = 32;
            const bool isInWord = next.left() - line.right() <= 4 && higher <= tallestIcon;
            return phrases[index].surface == piece.surface && 2 * shared >= lower &&
                   higher <= (isInWord ? 5 : 3) * lower && next.left() - line.right() <= widestSpace(higher);
        });
        if (continued != open.end()) {
            phrases[*continued].bounds |= next;
        } else {
            open.push_back(phrases.size());
            phrases.push_back(piece);
        }
    }
    return phrases;
}

/// Gives each dot and accent to its line. They come last, since they could bridge two lines.
void attachSmallMarks(std::vector<Phrase> &phrases, const std::vector<Phrase> &marks)
{
    const std::vector<Phrase> lines = phrases;
    for (const Phrase &mark : marks) {
        const QPoint middle = mark.bounds.center();
        std::optional<size_t> nearest;
        int nearestDistance = INT_MAX;
        for (size_t index = 0; index < lines.size(); ++index) {
            const QRect &line = lines[index].bounds;
            const int space = widestSpace(line.height());
            const int distance = std::max({line.top() - middle.y(), middle.y() - line.bottom(), 0});
            if (lines[index].surface == mark.surface && distance <= 2 + line.height() / 4 &&
                distance < nearestDistance && middle.x() >= line.left() - space && middle.x() <= line.right() + space) {
                nearest = index;
                nearestDistance = distance;
            }
        }
        if (nearest)
            phrases[*nearest].bounds |= mark.bounds;
    }
}

} // namespace

Layout Layout::of(const QImage &frame, const QRect &area)
{
    constexpr size_t maxPhrases = 1000;
    std::vector<Run> runs = colorRuns(frame, area & frame.rect());
    Layout layout{findSurfaces(frame, runs)};

    std::vector<Phrase> letters;
    std::vector<Phrase> smallMarks;
    for (const Phrase &glyph : findGlyphs(frame, runs))
        (glyph.bounds.height() >= lowestLetter ? letters : smallMarks).push_back(glyph);
    std::vector<Phrase> phrases = joinAlongLines(std::move(letters));
    phrases.resize(std::min(phrases.size(), maxPhrases));
    attachSmallMarks(phrases, smallMarks);
    layout.phrases = joinAlongLines(std::move(phrases));

    // By rows first: two phrases of one line seldom start at the same height.
    std::ranges::sort(layout.phrases, {}, [](const Phrase &phrase) { return phrase.bounds.center().y(); });
    for (auto row = layout.phrases.begin(); row != layout.phrases.end();) {
        const int bottom = row->bounds.bottom();
        const auto next = std::find_if(row, layout.phrases.end(),
                                       [bottom](const Phrase &phrase) { return phrase.bounds.center().y() > bottom; });
        std::ranges::sort(row, next, {}, [](const Phrase &phrase) { return phrase.bounds.left(); });
        row = next;
    }
    return layout;
}

} // namespace glovebox
