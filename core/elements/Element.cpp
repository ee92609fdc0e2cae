#include "elements/Element.h"

namespace glovebox {

void addInReadingOrder(std::vector<ElementLine> &lines, Element element)
{
    const auto spans = [](const QRect &one, const QRect &other) {
        return one.top() <= other.center().y() && other.center().y() <= one.bottom();
    };
    const QRect last = lines.empty() ? QRect() : lines.back().back().bounds;
    if (!spans(last, element.bounds) || !spans(element.bounds, last) || element.bounds.left() <= last.left())
        lines.emplace_back();
    lines.back().push_back(std::move(element));
}

} // namespace glovebox
