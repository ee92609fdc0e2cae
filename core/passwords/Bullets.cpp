#include "passwords/Bullets.h"

#include "ocr/Patches.h"
#include "record/KeyFrames.h"

#include <algorithm>

namespace glovebox {

namespace {

/// Dark on light, or light on dark.
struct Ink {
    const QImage &image;
    bool isDark;
    int threshold;

    bool at(int x, int y) const
    {
        const int gray = qGray(rowOf(image, y)[x]);
        return isDark ? gray < threshold : gray > threshold;
    }

    /// The share of the pixels in `rect` for which `holds(x, y)`.
    template <typename Test>
    static double shareOf(const QRect &rect, Test holds)
    {
        int count = 0;
        for (int y = rect.top(); y <= rect.bottom(); ++y) {
            for (int x = rect.left(); x <= rect.right(); ++x)
                count += holds(x, y) ? 1 : 0;
        }
        return double(count) / (rect.width() * rect.height());
    }
};

struct Bullet {
    QRect bounds;
    bool isRound = false;
};

bool isDisc(const Ink &ink, const QRect &rect)
{
    const QPointF centre = QRectF(rect).center();
    return 1 == Ink::shareOf(rect, [&](int x, int y) {
               const double across = (x + 0.5 - centre.x()) / rect.width();
               const double down = (y + 0.5 - centre.y()) / rect.height();
               return across * across + down * down > 0.14 || ink.at(x, y);
           });
}

/// The inside of an "o" has the colour that lies beyond its stroke.
bool isHole(const Ink &ink, const QRect &rect)
{
    const int reach = rect.height() / 2 + 2;
    const int x = rect.center().x();
    return ink.at(x, std::max(rect.top() - reach, 0)) &&
           ink.at(x, std::min(rect.bottom() + reach, ink.image.height() - 1)) &&
           ink.at(rect.left(), std::max(rect.top() - reach + 1, 0));
}

bool isStar(const Ink &ink, const QRect &rect)
{
    const auto isMirrored = [&](int x, int y) { return ink.at(x, y) == ink.at(rect.left() + rect.right() - x, y); };
    return ink.at(rect.center().x(), rect.center().y()) && Ink::shareOf(rect, isMirrored) >= 0.7;
}

std::vector<Bullet> bulletsWithin(const Ink &ink, const QRect &area)
{
    std::vector<Run> runs;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        for (int x = area.left(); x <= area.right(); ++x) {
            const int left = x;
            while (x <= area.right() && ink.at(x, y))
                ++x;
            if (x > left)
                runs.push_back({y, left, x - 1});
        }
    }
    std::vector<Bullet> bullets;
    for (const Patch &patch : joinRuns(runs, 1, {})) {
        const auto [least, most] = std::minmax({patch.bounds.width(), patch.bounds.height()});
        if (least < 3 || most > 32 || most - least > 1 + most / 6 || isHole(ink, patch.bounds))
            continue;
        if (const bool isRound = isDisc(ink, patch.bounds); isRound || (least >= 4 && isStar(ink, patch.bounds)))
            bullets.push_back({patch.bounds, isRound});
    }
    std::ranges::sort(bullets, {}, [](const Bullet &one) { return one.bounds.left(); });
    return bullets;
}

bool follows(const Ink &ink, const Bullet &last, const Bullet &next)
{
    const QPoint step = next.bounds.topLeft() - last.bounds.topLeft();
    const QSize growth = next.bounds.size() - last.bounds.size();
    const int width = std::max(last.bounds.width(), next.bounds.width());
    if (next.isRound != last.isRound || step.y() != 0 || growth.height() != 0 || std::abs(growth.width()) > 1 ||
        step.x() < width || step.x() > 2 * width + 2)
        return false;
    // Letters can pass for stars, but differ from each other.
    const auto isSame = [&](int x, int y) { return ink.at(x, y) == ink.at(x - step.x(), y); };
    return next.isRound || Ink::shareOf(next.bounds, isSame) >= 0.9;
}

QList<BulletRow> rowsOf(const Ink &now, const Ink &earlier, const QRect &area)
{
    constexpr size_t maxBullets = 4000;
    const std::vector<Bullet> bullets = bulletsWithin(now, area);
    QList<BulletRow> rows;
    QList<Bullet> ends;
    for (const Bullet &bullet : bullets.size() <= maxBullets ? bullets : std::vector<Bullet>()) {
        const auto index =
            std::ranges::find_if(ends, [&](const Bullet &end) { return follows(now, end, bullet); }) - ends.begin();
        if (index == ends.size()) {
            ends += bullet;
            rows += {.isRound = bullet.isRound};
        }
        ends[index] = bullet;
        const auto differs = [&](int x, int y) { return now.at(x, y) != earlier.at(x, y); };
        rows[index].bounds |= bullet.bounds;
        rows[index].count += 1;
        rows[index].fresh += Ink::shareOf(bullet.bounds, differs) > 0.2 ? 1 : 0;
    }
    rows.removeIf([](const BulletRow &row) { return row.count < 3 || row.fresh == 0; });
    return rows;
}

} // namespace

QList<BulletRow> newBulletRows(const QImage &before, const QImage &after)
{
    constexpr int margin = 2;
    QList<BulletRow> rows;
    if (after.isNull() || before.size() != after.size())
        return rows;
    for (const QRect &band : changedBands(before, after)) {
        const QRect area = QRect(0, band.y() - margin, after.width(), band.height() + 2 * margin) & after.rect();
        // Grey dots need the lenient threshold, and dots whose soft edges touch the strict one.
        for (const auto &[isDark, threshold] : {std::pair(true, 160), {true, 50}, {false, 110}, {false, 200}})
            rows += rowsOf({after, isDark, threshold}, {before, isDark, threshold}, area);
    }
    return rows;
}

} // namespace glovebox
