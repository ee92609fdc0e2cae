#include "ocr/Focus.h"

#include "ocr/Changes.h"
#include "ocr/Patches.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr size_t maxFocusMarks = 6;
constexpr int tallestFocusMark = 160;

/// A ring or a highlight adds edges to a control.
qint64 edgesIn(const QImage &frame, const QRect &area)
{
    const QRect within = area.adjusted(-2, -2, 2, 2) & frame.rect().adjusted(1, 1, 0, 0);
    qint64 sum = 0;
    for (int y = within.top(); y <= within.bottom(); ++y) {
        for (int x = within.left(); x <= within.right(); ++x) {
            const QRgb pixel = rowOf(frame, y)[x];
            sum += colorDistance(pixel, rowOf(frame, y)[x - 1]) + colorDistance(pixel, rowOf(frame, y - 1)[x]);
        }
    }
    return sum;
}

/// Where a key changed the screen. Nothing if it changed too much to tell, as when the page scrolled.
std::optional<QList<QRect>> focusMarks(TextReader &reader, const FocusClues &clues)
{
    QList<QRect> marks;
    std::vector<Change> changes = changesBetween(clues.before, clues.after);
    takeToasts(reader, clues.before, clues.after, changes, {});
    for (const Change &change : changes) {
        const auto holds = [&change](const QRect &mark) { return mark.contains(change.bounds); };
        if (change.bounds.width() < 12 || change.bounds.height() < 12 || std::ranges::any_of(marks, holds))
            continue;
        if (change.bounds.height() > tallestFocusMark || marks.size() == maxFocusMarks)
            return std::nullopt;
        marks += change.bounds;
    }
    return marks;
}

/// The controls under one mark, which covers two where neighbours' rings touch.
QList<QPoint> controlsUnder(TextReader &reader, const QImage &frame, const QRect &mark)
{
    QList<QPoint> points;
    for (const TextLine &line : reader.words(frame, mark.adjusted(-4, -4, 4, 4), maxFocusMarks))
        points += line.bounds.center();
    return points.isEmpty() ? QList{mark.center()} : points;
}

FocusReading readAfterKey(TextReader &reader, const FocusClues &clues, const QImage &now)
{
    auto marks = focusMarks(reader, clues);
    if (!marks || marks->isEmpty()) {
        if (clues.typedSince && hasReallyChanged(reader, clues.after, now))
            return {.takesText = true};
        if (clues.cause == FocusClues::Cause::Arrow) {
            FocusReading scrolled = clues.earlier ? readFocus(reader, *clues.earlier, clues.beforeArrows, false)
                                                  : FocusReading{.takesText = true};
            // They are no longer where they were.
            for (Target &control : scrolled.controls)
                control.bounds = {};
            return scrolled;
        }
    }
    if (!marks) {
        std::vector<Target> buttons = readButtons(reader, now, now.rect());
        buttons.push_back({.bounds = {}});
        return {buttons};
    }
    const auto gain = [&clues](const QRect &mark) { return edgesIn(clues.after, mark) - edgesIn(clues.before, mark); };
    const auto clearlyGained = [&gain](const QRect &mark) { return gain(mark) > 20LL * mark.width(); };
    if (std::ranges::any_of(*marks, clearlyGained))
        marks->removeIf([&gain](const QRect &mark) { return gain(mark) < -20LL * mark.width(); });

    FocusReading reading;
    for (const QRect &mark : std::as_const(*marks)) {
        // A ring goes round what was there. Text that Tab completed or indented is new.
        const bool isRing =
            std::ranges::any_of(changesBetween(clues.before.copy(mark), clues.after.copy(mark)),
                                [&mark](const Change &change) { return 2 * change.maxRunLength >= mark.width(); });
        for (const QPoint point : controlsUnder(reader, clues.after, mark)) {
            const QString label = readTarget(reader, clues.after, point).label;
            if (!isRing && label != readTarget(reader, clues.before, point).label)
                continue;
            const Target control = readTarget(reader, now, point);
            if (clues.typedSince && hasReallyChanged(reader, clues.after.copy(mark), now.copy(mark)) &&
                (control.label != label || label.isEmpty()))
                return {.takesText = true};
            if (std::ranges::count(reading.controls, control.bounds, &Target::bounds) == 0)
                reading.controls.push_back(control);
        }
    }
    reading.takesText = reading.controls.empty() && clues.typedSince;
    return reading;
}

FocusReading readAfterClick(TextReader &reader, const FocusClues &clues, const QImage &now)
{
    if (clues.typedSince && hasReallyChanged(reader, clues.after, now))
        return {.takesText = true};
    const Target control = readTarget(reader, now, clues.point);
    return control.label.isEmpty() ? FocusReading() : FocusReading{{control}};
}

std::vector<Target> readNewButtons(TextReader &reader, const QImage &before, const QImage &now)
{
    QRect appeared;
    for (const Change &change : changesBetween(before, now)) {
        if (change.isStructural())
            appeared |= change.bounds;
    }
    return appeared.isEmpty() ? std::vector<Target>() : readButtons(reader, now, appeared.adjusted(-8, -8, 8, 8));
}

} // namespace

FocusReading readFocus(TextReader &reader, const FocusClues &clues, const QImage &now, bool isEnter)
{
    FocusReading reading;
    if (clues.cause == FocusClues::Cause::Click && clues.after.size() == now.size())
        reading = readAfterClick(reader, clues, now);
    else if (clues.cause != FocusClues::Cause::None && clues.before.size() == now.size() &&
             clues.after.size() == now.size())
        reading = readAfterKey(reader, clues, now);
    if (isEnter && !clues.beforeDialog.isNull())
        std::ranges::move(readNewButtons(reader, clues.beforeDialog, now), std::back_inserter(reading.controls));
    return reading;
}

} // namespace glovebox
