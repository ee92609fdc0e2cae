#pragma once

#include "base/Async.h"

#include <QHash>
#include <QImage>

namespace glovebox {

class ScreenReader;

/// Notices an agent that gives the same input again and again while the screen stays as it is.
class LoopDetector {
public:
    /// How often `input` has now been given in vain, or 0 if not often enough to say so.
    Task<int> note(ScreenReader *reader, QByteArray input, QImage before, QImage after);

private:
    /// The screen since the counting began.
    QImage m_still;
    QHash<QByteArray, int> m_counts;
};

} // namespace glovebox
