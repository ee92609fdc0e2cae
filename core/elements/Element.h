#pragma once

#include <QRegion>
#include <QStringList>

#include <vector>

namespace glovebox {

/// Something on the screen. All but its role and states is the guest's.
struct Element {
    /// The guest's name for it. Empty if it was read from pixels.
    QString id;
    QString role;
    /// For text, the text.
    QString name;
    QString value;
    QStringList states;
    QRect bounds;
    /// Text that runs round controls has no place of its own to click.
    bool isClickable = true;

    bool isText() const { return role == u"text" || role == u"heading"; }
};

/// A paragraph, or what stands side by side.
using ElementLine = std::vector<Element>;

struct ScreenWindow {
    QString title;
    std::vector<ElementLine> lines;
    /// What shows of it that no tree describes.
    QRegion undescribed;
    bool hasTree = false;
    bool isIncomplete = false;
};

/// Puts it on the last line, if it stands to the right of that.
void addInReadingOrder(std::vector<ElementLine> &lines, Element element);

} // namespace glovebox
