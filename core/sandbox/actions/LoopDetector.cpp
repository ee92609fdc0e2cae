#include "sandbox/actions/LoopDetector.h"

#include "ocr/Changes.h"
#include "ocr/ScreenReader.h"

namespace glovebox {

Task<int> LoopDetector::note(ScreenReader *reader, QByteArray input, QImage before, QImage after)
{
    constexpr int tooOften = 3;
    constexpr qsizetype maxCycleLength = 8;
    if (m_counts.size() >= maxCycleLength && !m_counts.contains(input))
        m_counts.clear();
    const int count = ++m_counts[input];
    if (count == 1) {
        m_still = before;
        co_return 0;
    }
    // Only a repeat is worth the comparison.
    const auto changed = co_await reader->run(
        [still = m_still, after](TextReader &text) { return hasReallyChanged(text, still, after); });
    if (changed.value_or(true)) {
        m_counts = {{input, 1}};
        m_still = before;
        co_return 0;
    }
    co_return count >= tooOften ? count : 0;
}

} // namespace glovebox
