#include "record/Scrolling.h"

#include <QHash>

#include <algorithm>
#include <cstring>
#include <vector>

namespace glovebox {

int scrolledRows(const QImage &before, const QImage &after)
{
    // Narrow columns, so that a pane that scrolls beside a still one holds some of them whole.
    constexpr int columnWidth = 32;
    constexpr int columnPitch = 96;
    constexpr size_t bytes = columnWidth * sizeof(QRgb);
    constexpr int ambiguous = -1;
    const int height = after.height();
    std::vector<int> votes(2 * size_t(height));
    for (int x = 0; x + columnWidth <= after.width(); x += columnPitch) {
        const auto piece = [x](const QImage &image, int y) { return image.constScanLine(y) + x * sizeof(QRgb); };
        const auto isTelling = [&](const QImage &image, int y) {
            return std::memcmp(piece(image, y), piece(image, y - 1), bytes) != 0;
        };
        QHash<size_t, int> oldRows;
        std::vector<std::pair<size_t, int>> newRows;
        for (int y = 1; y < height; ++y) {
            if (std::memcmp(piece(before, y), piece(after, y), bytes) == 0)
                continue;
            if (isTelling(before, y)) {
                int &row = oldRows[qHashBits(piece(before, y), bytes)];
                row = row == 0 ? y : ambiguous;
            }
            if (isTelling(after, y))
                newRows.emplace_back(qHashBits(piece(after, y), bytes), y);
        }
        for (const auto &[hash, y] : newRows) {
            if (const int old = oldRows.value(hash, ambiguous); old != ambiguous)
                ++votes[old - y + height];
        }
    }
    const auto best = std::ranges::max_element(votes);
    return *best == 0 ? 0 : int(best - votes.begin()) - height;
}

} // namespace glovebox
