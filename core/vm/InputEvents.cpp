#include "vm/InputEvents.h"

#include <QJsonObject>

namespace glovebox {

namespace {

QJsonObject inputEvent(const char *type, const QJsonObject &data)
{
    return {{"type", type}, {"data", data}};
}

/// The middle of the pixel on the tablet's axis, so that the guest's rounding cannot miss it.
int tabletValue(int pixel, int pixels, bool parity)
{
    constexpr int axisLength = 0x8000;
    return ((2 * pixel + 1) * axisLength / (2 * pixels) & ~1) | int(parity);
}

} // namespace

void InputEvents::key(int code, bool down)
{
    m_events.append(inputEvent("key", {{"down", down}, {"key", QJsonObject{{"type", "number"}, {"data", code}}}}));
    ++m_transitions;
}

void InputEvents::button(const QString &name, bool down)
{
    m_events.append(inputEvent("btn", {{"down", down}, {"button", name}}));
    ++m_transitions;
}

void InputEvents::move(QPoint to, QSize screen, bool parity)
{
    m_events.append(inputEvent("abs", {{"axis", "x"}, {"value", tabletValue(to.x(), screen.width(), parity)}}));
    m_events.append(inputEvent("abs", {{"axis", "y"}, {"value", tabletValue(to.y(), screen.height(), parity)}}));
}

std::vector<InputEvents> InputEvents::steps() const
{
    std::vector<InputEvents> steps;
    QJsonValue previous;
    for (const QJsonValue event : m_events) {
        const QJsonValue data = event[u"data"];
        const bool endsTap = event[u"type"] == "key" && data[u"down"] == false && data[u"key"] == previous[u"key"];
        if (!endsTap && data[u"axis"] != "y")
            steps.emplace_back();
        steps.back().m_events += event;
        steps.back().m_transitions += event[u"type"] == "abs" ? 0 : 1;
        previous = data;
    }
    return steps;
}

} // namespace glovebox
