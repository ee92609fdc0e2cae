#include "elements/TreeReading.h"

#include "base/Json.h"
#include "ocr/Patches.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype maxWindows = 32;
constexpr qsizetype maxNodesInAll = 2000;
constexpr qsizetype maxTextInAll = 100'000;
constexpr qsizetype maxNodeTextLength = 8000;
constexpr QChar childMark(0xfffc);

struct Node : Element {
    QString text;
    QStringList children;
    bool isInline = false;
};

QRect rectIn(const QJsonValue &untrusted, const QRect &screen)
{
    const auto number = [&untrusted](int index) { return std::clamp(untrusted[index].toInt(), -100'000, 100'000); };
    return number(2) > 0 && number(3) > 0 ? QRect(number(0), number(1), number(2), number(3)) & screen : QRect();
}

/// Its role is empty if it is of no use.
Node nodeIn(const QJsonObject &untrusted, const QRect &screen)
{
    constexpr qsizetype maxIdLength = 120;
    static const QStringList roles = QString("button canvas checkbox combobox dialog field heading image inline item "
                                             "link menuitem password progress radio slider tab text")
                                         .split(' ');
    static const QStringList states{"focused", "checked", "pressed", "selected", "expanded", "disabled", "filled"};
    Node node{{untrusted["id"].toString().left(maxIdLength), untrusted["role"].toString()}};
    node.bounds = rectIn(untrusted["box"], screen);
    if (!roles.contains(node.role) || node.id.isEmpty() || node.bounds.isEmpty())
        return {};
    node.isInline = node.role == "inline";
    node.role = node.isInline ? "text" : node.role;
    const QString text = untrusted["text"].toString().left(maxNodeTextLength);
    if (node.isText()) {
        node.text = text;
        node.children = toStringList(untrusted["children"]);
        return node;
    }
    node.name = elementName(untrusted["name"]);
    // Such is the menu itself.
    if (node.role == "menuitem" && node.name.isEmpty())
        return {};
    if (node.role != "password")
        node.value = untrusted["number"].isDouble() ? QString::number(untrusted["number"].toDouble())
                                                    : QString(text).remove(childMark);
    const QStringList claimed = toStringList(untrusted["states"]);
    std::ranges::copy_if(states, std::back_inserter(node.states),
                         [&claimed](const QString &state) { return claimed.contains(state); });
    return node;
}

/// A tree can hold text that nobody sees, such as white on white.
class InkCheck {
public:
    explicit InkCheck(const QImage &frame) : m_frame(frame.convertToFormat(QImage::Format_RGB32)) {}

    bool isBlank(const QRect &bounds)
    {
        constexpr int faintest = 12;
        const QRgb paper = m_frame.pixel(bounds.topLeft());
        const auto isInk = [paper](QRgb pixel) { return pixel != paper && colorDistance(pixel, paper) >= faintest; };
        for (int y = bounds.top(); y <= bounds.bottom() && m_pixelsLeft > 0; ++y, m_pixelsLeft -= bounds.width()) {
            if (const QRgb *row = rowOf(m_frame, y) + bounds.left(); std::any_of(row, row + bounds.width(), isInk))
                return false;
        }
        return m_pixelsLeft > 0;
    }

private:
    QImage m_frame;
    qint64 m_pixelsLeft = 50'000'000;
};

/// Turns one window's nodes into lines. A child stands in its parent's text as a mark, and follows it in the list.
class LineMaker {
public:
    explicit LineMaker(std::vector<Node> nodes) : m_nodes(std::move(nodes))
    {
        for (size_t index = 0; index < m_nodes.size(); ++index)
            m_places.insert(m_nodes[index].id, index);
    }

    std::vector<ElementLine> lines()
    {
        addBefore(m_nodes.size(), 0);
        return std::move(m_lines);
    }

private:
    void addBefore(size_t end, int depth)
    {
        while (m_next < end) {
            const Node &node = m_nodes[m_next++];
            if (node.isText())
                addParagraph(node, depth);
            else
                addControl(node, false);
        }
    }

    void addParagraph(const Node &node, int depth)
    {
        Paragraph paragraph{node};
        addRuns(node, paragraph, depth);
        endRun(paragraph);
    }

    struct Paragraph {
        Element whole;
        QString run;
        bool hasBegun = false;
    };

    void addRuns(const Node &node, Paragraph &paragraph, int depth)
    {
        constexpr int deepest = 32;
        const QStringList runs = node.text.split(childMark);
        for (qsizetype index = 0; index < runs.size(); ++index) {
            paragraph.run += runs[index];
            const size_t place = m_places.value(node.children.value(index));
            if (index + 1 == runs.size() || place < m_next || depth >= deepest)
                continue;
            const Node &child = m_nodes[place];
            const bool isBlock = child.isText() && !child.isInline;
            if (!child.isText() && child.role != "image")
                paragraph.whole.isClickable = false;
            // What lies between is mostly the inside of the child before.
            if (!child.isInline)
                endRun(paragraph);
            addBefore(place, depth + 1);
            if (m_next++ != place) {
                --m_next;
            } else if (child.isInline) {
                addRuns(child, paragraph, depth + 1);
            } else if (isBlock) {
                addParagraph(child, depth + 1);
                paragraph.hasBegun = false;
            } else {
                paragraph.hasBegun = addControl(child, paragraph.hasBegun) || paragraph.hasBegun;
            }
        }
    }

    void endRun(Paragraph &paragraph)
    {
        static const QRegularExpression separators(R"(\A[\s.,;:|/()\[\]•◦▪·»›–—-]*\z)");
        const QStringList rows = std::exchange(paragraph.run, {}).split('\n');
        for (qsizetype index = 0; index < rows.size(); ++index) {
            Element text = paragraph.whole;
            text.name = rows[index].simplified();
            paragraph.hasBegun = paragraph.hasBegun && index == 0;
            if (text.name.contains(separators) || repeatsControl(text))
                continue;
            add(std::move(text), std::exchange(paragraph.hasBegun, true));
            paragraph.whole.isClickable = false;
        }
    }

    /// False if it is left out.
    bool addControl(const Element &control, bool continuesLine)
    {
        const bool isDecoration = control.role == "image" || control.role == "dialog" || control.role == "canvas";
        if (isDecoration && (control.name.isEmpty() || repeatsControl(control)))
            return false;
        if (!m_lines.empty() && isLabelOf(m_lines.back().back(), control)) {
            m_lines.back().pop_back();
            continuesLine = continuesLine && !m_lines.back().empty();
            if (m_lines.back().empty())
                m_lines.pop_back();
        }
        if (!isDecoration)
            m_lastControl = control;
        add(control, continuesLine);
        return true;
    }

    void add(Element element, bool continuesLine)
    {
        if (continuesLine && !m_lines.empty())
            m_lines.back().push_back(std::move(element));
        else
            addInReadingOrder(m_lines, std::move(element));
    }

    static bool isLabelOf(const Element &text, const Element &control)
    {
        static const QStringList labelled{"checkbox", "combobox", "field", "password", "radio", "slider"};
        return text.role == "text" && labelled.contains(control.role) &&
               (text.name == control.name || text.name == control.name + ':');
    }

    bool repeatsControl(const Element &part) const
    {
        const Element &control = m_lastControl;
        return isLabelOf(part, control) || (control.bounds.contains(part.bounds.center()) &&
                                            (control.name.contains(part.name) || control.value.contains(part.name)));
    }

    std::vector<Node> m_nodes;
    QHash<QString, size_t> m_places;
    size_t m_next = 0;
    std::vector<ElementLine> m_lines;
    Element m_lastControl;
};

/// A window as X has it.
struct Pane {
    QJsonObject json;
    QRegion visible;
    std::vector<Node> nodes;
};

/// A menu is a window of its own, but its items are in the tree of the window that opened it.
Pane *paneShowing(const Node &node, Pane &own, std::vector<Pane> &panes)
{
    const QPoint middle = node.bounds.center();
    if (own.visible.contains(middle))
        return &own;
    const auto top = std::ranges::find_if(panes, [&](const Pane &pane) { return pane.visible.contains(middle); });
    const bool isInMenu = top != panes.end() && node.role == "menuitem" && top->json.value("popup").toBool() &&
                          top->json.value("pid") == own.json.value("pid");
    if (isInMenu)
        return &*top;
    // A large one, such as an editor, is hardly hidden by what lies on its middle.
    qint64 area = 0;
    for (const QRect &part : own.visible & node.bounds)
        area += qint64(part.width()) * part.height();
    return 2 * area > qint64(node.bounds.width()) * node.bounds.height() ? &own : nullptr;
}

ScreenWindow windowOf(Pane &pane)
{
    ScreenWindow window{.title = elementName(pane.json.value("title")),
                        .isIncomplete = pane.json.value("incomplete").toBool()};
    QRect canvases;
    for (const Node &node : pane.nodes)
        canvases |= node.role == "canvas" ? node.bounds : QRect();
    window.lines = LineMaker(std::move(pane.nodes)).lines();
    window.hasTree = !window.lines.empty();
    window.undescribed = window.hasTree ? pane.visible & canvases : pane.visible;
    return window;
}

} // namespace

std::vector<ScreenWindow> windowsIn(const QJsonObject &untrusted, const QImage &frame)
{
    std::vector<Pane> panes;
    QRegion covered;
    for (const QJsonValue item : untrusted["windows"].toArray()) {
        if (std::ssize(panes) == maxWindows)
            break;
        const QRect bounds = rectIn(item["box"], frame.rect());
        panes.push_back({item.toObject(), QRegion(bounds) - covered});
        covered += bounds;
    }
    if (covered.isEmpty())
        return {{.undescribed = frame.rect()}};

    InkCheck ink(frame);
    qsizetype count = 0;
    qsizetype textLength = 0;
    for (Pane &pane : panes) {
        for (const QJsonValue item : pane.json.value("elements").toArray()) {
            if (++count > maxNodesInAll || textLength > maxTextInAll) {
                pane.json["incomplete"] = true;
                break;
            }
            Node node = nodeIn(item.toObject(), frame.rect());
            textLength += node.text.size() + node.value.size();
            Pane *shownIn = node.role.isEmpty() ? nullptr : paneShowing(node, pane, panes);
            if (shownIn && (node.role == "field" || node.role == "password" || !ink.isBlank(node.bounds)))
                shownIn->nodes.push_back(std::move(node));
        }
    }
    std::vector<ScreenWindow> windows;
    std::ranges::transform(panes, std::back_inserter(windows), windowOf);
    return windows;
}

QString elementName(const QJsonValue &untrusted)
{
    constexpr qsizetype maxNameLength = 300;
    return untrusted.toString().left(maxNameLength).remove(childMark).simplified();
}

} // namespace glovebox
