#include "ocr/Changes.h"

#include "ocr/Layout.h"
#include "ocr/Patches.h"

#include <QRegularExpression>

#include <algorithm>
#include <cstring>

namespace glovebox {

namespace {

double filledPart(const Change &change)
{
    return double(change.area) / (qint64(change.bounds.width()) * change.bounds.height());
}

/// English alone would do for a clock, but the line round it may be in any script.
QString textWithin(TextReader &reader, const QImage &frame, const QRect &bounds)
{
    constexpr int legible = 50;
    const std::vector<TextLine> readings = reader.readings(frame, bounds);
    if (readings.empty() || readings.front().confidence < legible)
        return {};
    const QString text = readings.front().text();
    const bool hasDigit = std::ranges::any_of(text, [](QChar one) { return one.isDigit(); });
    return text.size() > 1 || hasDigit ? text : QString();
}

/// The lines on the box that fills `bounds` but for its shadow. Nothing if there is no such box.
std::optional<std::vector<QRect>> linesOfBoxAt(const QImage &frame, const QRect &bounds, bool &holdsControl)
{
    constexpr int shadow = 24;
    const Layout layout = Layout::of(frame, bounds.adjusted(-shadow, -shadow, shadow, shadow));
    const auto box = std::ranges::find_if(layout.surfaces, [&bounds](const QRect &surface) {
        return bounds.contains(surface) && surface.adjusted(-shadow, -shadow, shadow, shadow).contains(bounds);
    });
    if (box == layout.surfaces.end())
        return std::nullopt;
    // What is narrower is an icon.
    constexpr int narrowestControl = 36;
    holdsControl = holdsControl || std::ranges::any_of(layout.surfaces, [&box](const QRect &other) {
                       return other != *box && box->contains(other) && other.width() >= narrowestControl;
                   });
    std::vector<QRect> lines;
    for (const Phrase &phrase : layout.phrases) {
        if (box->contains(phrase.bounds) && phrase.bounds.width() > 2 * phrase.bounds.height())
            lines.push_back(phrase.bounds);
    }
    return lines;
}

bool isToast(TextReader &reader, const QImage &before, const QImage &after, const Change &change)
{
    constexpr int tallest = 140;
    constexpr size_t maxLines = 4;
    const int middle = change.bounds.center().y();
    const bool isAtEdge = 10 * middle < 3 * after.height() || 10 * middle > 7 * after.height();
    if (!isAtEdge || !change.isStructural() || change.bounds.height() > tallest ||
        5 * change.bounds.width() > 3 * after.width() || before.size() != after.size())
        return false;
    bool holdsControl = false;
    const auto was = linesOfBoxAt(before, change.bounds, holdsControl);
    const auto is = linesOfBoxAt(after, change.bounds, holdsControl);
    // A ring round a field may also take its hint away.
    if (holdsControl || (!was && !is) || (was && is && filledPart(change) < 0.5))
        return false;
    const std::vector<QRect> &lines = is ? *is : *was;
    // A ring or a highlight leaves the words as they were.
    const auto isNew = [&](const QRect &line) {
        return textWithin(reader, before, line) != textWithin(reader, after, line);
    };
    return !lines.empty() && lines.size() <= maxLines && std::ranges::all_of(lines, isNew);
}

} // namespace

bool Change::isLineCaret() const
{
    return bounds.width() <= 3 && bounds.height() >= 10 && bounds.height() <= 64 && filledPart(*this) >= 0.9;
}

bool Change::isCaret() const
{
    const bool isCell = bounds.width() <= 16 && bounds.height() >= 12 && bounds.height() <= 36 &&
                        2 * bounds.height() >= 3 * bounds.width();
    return isLineCaret() || (isCell && filledPart(*this) >= 0.95);
}

bool Change::isStructural() const
{
    return maxRunLength >= 80;
}

std::vector<Change> changesBetween(const QImage &before, const QImage &after)
{
    constexpr int reach = 4;
    if (before.size() != after.size())
        return {{after.rect(), qint64(after.width()) * after.height(), after.width()}};
    std::vector<Run> runs;
    const int width = after.width();
    for (int y = 0; y < after.height(); ++y) {
        const QRgb *one = rowOf(before, y);
        const QRgb *other = rowOf(after, y);
        if (std::memcmp(one, other, width * sizeof(QRgb)) == 0)
            continue;
        for (int x = 0; x < width; ++x) {
            const int left = x;
            while (x < width && ((one[x] ^ other[x]) & RGB_MASK) != 0)
                ++x;
            if (x > left)
                runs.push_back({y, left, x - 1});
        }
    }
    std::vector<Change> changes;
    for (const Patch &patch : joinRuns(runs, reach, {}))
        changes.push_back({patch.bounds, patch.area});
    for (const Run &run : runs)
        changes[run.patch].maxRunLength = std::max(changes[run.patch].maxRunLength, run.right - run.left + 1);
    return changes;
}

bool LineChange::isClockTick() const
{
    static const QRegularExpression time(R"((?<![\d.,])\d{1,2}(\s?:\s?[0-5]\d){1,2}(?![\d.,]\d|\d))");
    const auto rest = [](QString text) { return text.remove(time).remove(' '); };
    return before != after && before.contains(time) && after.contains(time) && rest(before) == rest(after);
}

std::vector<LineChange> changedLines(TextReader &reader, const QImage &before, const QImage &after,
                                     const std::vector<Change> &changes, size_t maxLines)
{
    constexpr int lineMargin = 48;
    QRect all;
    for (const Change &change : changes)
        all |= change.bounds;
    if (all.isEmpty() || before.size() != after.size())
        return {};

    std::vector<LineChange> lines;
    for (const QImage *frame : {&before, &after}) {
        const QRect band(0, all.top() - lineMargin, frame->width(), all.height() + 2 * lineMargin);
        for (const Phrase &phrase : Layout::of(*frame, band).phrases) {
            const auto touches = [&phrase](const auto &other) { return other.bounds.intersects(phrase.bounds); };
            if (std::ranges::none_of(changes, touches))
                continue;
            if (const auto known = std::ranges::find_if(lines, touches); known != lines.end())
                known->bounds |= phrase.bounds;
            else if (lines.size() < maxLines)
                lines.push_back({phrase.bounds});
        }
    }
    for (LineChange &line : lines) {
        line.before = textWithin(reader, before, line.bounds);
        line.after = textWithin(reader, after, line.bounds);
    }
    std::erase_if(lines, [](const LineChange &line) { return line.before.isEmpty() && line.after.isEmpty(); });
    return lines;
}

bool isInClock(const Change &change, const std::vector<LineChange> &lines)
{
    return std::ranges::any_of(
        lines, [&](const LineChange &line) { return line.bounds.contains(change.bounds) && line.isClockTick(); });
}

std::vector<Change> takeToasts(TextReader &reader, const QImage &before, const QImage &after,
                               std::vector<Change> &changes, const QList<QRect> &spared)
{
    constexpr int maxToasts = 6;
    if (std::ranges::count_if(changes, &Change::isStructural) > maxToasts)
        return {};
    QList<QRect> toasts;
    for (const Change &change : changes) {
        const auto touches = [&change](const QRect &area) { return area.intersects(change.bounds); };
        if (std::ranges::none_of(spared, touches) && isToast(reader, before, after, change))
            toasts += change.bounds;
    }
    const auto taken = std::ranges::partition(changes, [&toasts](const Change &change) {
        return std::ranges::none_of(toasts, [&change](const QRect &toast) { return toast.contains(change.bounds); });
    });
    std::vector<Change> ofToasts(taken.begin(), taken.end());
    changes.erase(taken.begin(), taken.end());
    return ofToasts;
}

bool hasReallyChanged(TextReader &reader, const QImage &before, const QImage &after)
{
    constexpr size_t maxClocks = 3;
    constexpr size_t maxDigits = 24;
    std::vector<Change> changes = changesBetween(before, after);
    std::erase_if(changes, std::mem_fn(&Change::isCaret));
    if (changes.size() > maxDigits || std::ranges::any_of(changes, &Change::isStructural))
        return true;
    const std::vector<LineChange> lines = changedLines(reader, before, after, changes, maxClocks);
    return !std::ranges::all_of(changes, [&lines](const Change &change) { return isInClock(change, lines); });
}

} // namespace glovebox
