#include "sandbox/observe/ScreenCheck.h"

#include "ocr/Changes.h"
#include "ocr/Target.h"
#include "policy/Headline.h"

#include <algorithm>

namespace glovebox {

namespace {

bool touchesAny(const QList<QRect> &areas, const QRect &bounds)
{
    return std::ranges::any_of(areas, [&bounds](const QRect &area) { return area.intersects(bounds); });
}

/// A window, a title bar or a ring has changed, or the caret has left one place for another. Output in a terminal
/// is none of these.
bool focusMayHaveMoved(const std::vector<Change> &changes)
{
    return std::ranges::any_of(changes, &Change::isStructural) ||
           std::ranges::count_if(changes, &Change::isLineCaret) > 1;
}

bool coversMuchOf(const QImage &frame, const std::vector<Change> &changes)
{
    qint64 area = 0;
    for (const Change &change : changes)
        area += change.area;
    return 5 * area > qint64(frame.width()) * frame.height();
}

std::optional<QString> changeNearTargets(TextReader &reader, const ApprovedScreen &seen, const QImage &now,
                                         const std::vector<Change> &changes, const QList<QRect> &surroundings)
{
    constexpr size_t maxLines = 30;
    const std::vector<LineChange> lines = changedLines(reader, seen.frame, now, changes, maxLines);
    for (const Change &change : changes) {
        if (touchesAny(seen.targets, change.bounds) && !isInClock(change, lines))
            return "What it aims at has changed since you were asked.";
    }
    // A spinner is neither text nor large.
    const auto isNewText = [&](const LineChange &line) {
        return !line.isClockTick() && touchesAny(surroundings, line.bounds);
    };
    if (std::ranges::any_of(changes, &Change::isStructural) || std::ranges::any_of(lines, isNewText))
        return "What is shown round it has changed since you were asked.";
    return std::nullopt;
}

bool anAmountChanged(TextReader &reader, const ApprovedScreen &seen, const QImage &now,
                     const std::vector<Change> &changes)
{
    constexpr size_t maxLines = 20;
    return std::ranges::any_of(changedLines(reader, seen.frame, now, changes, maxLines),
                               [](const LineChange &line) { return amountsOn(line.before) != amountsOn(line.after); });
}

} // namespace

std::optional<QString> changeSince(TextReader &reader, const ApprovedScreen &seen, const QImage &now)
{
    std::vector<Change> changes = changesBetween(seen.frame, now);
    // A box right beside a target may be part of what is approved, such as a new recipient.
    constexpr int beside = 40;
    QList<QRect> spared;
    for (const QRect &target : seen.targets)
        spared += target.adjusted(-beside, -beside, beside, beside);
    const std::vector<Change> toasts = takeToasts(reader, seen.frame, now, changes, spared);
    if (seen.usesFocus && focusMayHaveMoved(changes))
        return "The keyboard's focus may have moved since you were asked.";
    if (seen.targets.isEmpty())
        return std::nullopt;

    std::erase_if(changes, std::mem_fn(&Change::isCaret));
    QList<QRect> surroundings;
    std::ranges::transform(seen.targets, std::back_inserter(surroundings), surroundingsOf);
    std::vector<Change> near;
    std::vector<Change> far = toasts;
    for (const Change &change : changes)
        (touchesAny(surroundings, change.bounds) ? near : far).push_back(change);
    if (auto change = changeNearTargets(reader, seen, now, near, surroundings))
        return change;
    if (coversMuchOf(now, far))
        return "Much of the screen has changed since you were asked.";
    if (anAmountChanged(reader, seen, now, far))
        return "An amount on the screen has changed since you were asked.";
    if (reader.isOutOfTime())
        return "The screen has changed since you were asked, in more places than can be read.";
    return std::nullopt;
}

} // namespace glovebox
