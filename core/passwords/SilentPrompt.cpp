#include "passwords/SilentPrompt.h"

#include "ocr/Changes.h"
#include "record/KeyFrames.h"

#include <QRegularExpression>

namespace glovebox {

QRect lineLeftBlank(const QImage &before, const QImage &after)
{
    constexpr int tallestCursor = 36;
    const QList<QRect> bands = before.size() == after.size() ? changedBands(before, after) : QList<QRect>();
    // Row by row, since the next line's text may touch the cursor's old place.
    QRect cursor;
    for (int row = 0; row < std::min(bands.value(0).height(), tallestCursor); ++row) {
        const QRect line(0, bands.first().y() + row, after.width(), 1);
        const QRect changed = changedBands(before.copy(line), after.copy(line)).value(0).translated(0, line.y());
        if (row > 0 && (changed.left() != cursor.left() || changed.right() != cursor.right()))
            break;
        cursor |= changed;
    }
    if (cursor.isNull() || !Change{cursor, qint64(cursor.width()) * cursor.height()}.isCaret())
        return {};
    return QRect(0, cursor.y() - 2, cursor.x(), cursor.height() + 4) & before.rect();
}

bool asksForPassword(TextReader &reader, const QImage &screen, const QRect &line)
{
    static const QRegularExpression prompt(R"((pass\s?(w[o0]r|phrase|code)|\bPIN\b)[^$#>]*\z)",
                                           QRegularExpression::CaseInsensitiveOption);
    return std::ranges::any_of(reader.words(screen, line),
                               [](const TextLine &read) { return read.text().contains(prompt); });
}

} // namespace glovebox
