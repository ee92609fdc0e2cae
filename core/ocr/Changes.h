#pragma once

#include "ocr/TextReader.h"

namespace glovebox {

/// Changed pixels that lie together.
struct Change {
    QRect bounds;
    qint64 area = 0;
    /// The most that changed in a row. Text never changes many; a window, a bar or a focus ring does.
    int maxRunLength = 0;

    bool isLineCaret() const;
    bool isCaret() const;
    bool isStructural() const;
};

/// Frames of different sizes differ everywhere.
std::vector<Change> changesBetween(const QImage &before, const QImage &after);

/// A line of text that changed, as it read before and after. Either may be empty.
struct LineChange {
    QRect bounds;
    QString before;
    QString after;

    /// Nothing but a time of day, or a countdown written like one, is different.
    bool isClockTick() const;
};

/// The readable lines that `changes` touch, the first `maxLines` at most.
std::vector<LineChange> changedLines(TextReader &reader, const QImage &before, const QImage &after,
                                     const std::vector<Change> &changes, size_t maxLines);

/// Whether the change lies within one of `lines` that is a clock's tick.
bool isInClock(const Change &change, const std::vector<LineChange> &lines);

/// Takes from `changes` those of toasts that touch none of `spared`, and returns them. A toast is a short message in a
/// box of its own near the top or the bottom of the screen. It has no field or button that could take the focus.
std::vector<Change> takeToasts(TextReader &reader, const QImage &before, const QImage &after,
                               std::vector<Change> &changes, const QList<QRect> &spared);

/// Whether anything but carets and clocks is different.
bool hasReallyChanged(TextReader &reader, const QImage &before, const QImage &after);

} // namespace glovebox
