#include "Tree.h"

#include "Elements.h"

#include <algorithm>

namespace glovebox::helper {

namespace {

constexpr size_t deepestTree = 64;

Clock::time_point deadlineOf(const Request &request)
{
    return Clock::now() + request.timeout(1s);
}

Window windowAt(const std::vector<Window> &windows, int x, int y)
{
    const auto found = std::ranges::find_if(windows, [&](const Window &one) { return one.bounds.contains(x, y); });
    return found == windows.end() ? Window() : *found;
}

std::string deepestAt(atspi::Questions &questions, std::string object, int x, int y)
{
    for (size_t depth = 0; depth < deepestTree; ++depth) {
        std::string child;
        questions.childAt(object, x, y, &child).ask();
        if (child.empty() || child == object)
            break;
        object = child;
    }
    return object;
}

bool isWithin(atspi::Questions &questions, std::string object, const std::string &ancestor)
{
    for (size_t depth = 0; depth < deepestTree && !object.empty() && object != ancestor; ++depth)
        questions.parent(std::exchange(object, {}), &object).ask();
    return object == ancestor;
}

/// The middle first. A link that runs over two lines is only at the top right and the bottom left of its box.
std::vector<std::pair<int, int>> pointsToTry(const Box &box)
{
    const int side = std::min(box.width / 2, 12);
    const int edge = std::min(box.height / 2, 8);
    return {{box.x + box.width / 2, box.y + box.height / 2},
            {box.x + side, box.y + box.height - 1 - edge},
            {box.x + box.width - 1 - side, box.y + edge},
            {box.x + side, box.y + edge}};
}

} // namespace

Reply Tree::read(const Request &request)
{
    const auto deadline = deadlineOf(request);
    Json windows = Json::array();
    for (const Window &window : visibleWindows(*m_desktop->connection())) {
        Json json{
            {"box", jsonOf(window.bounds)}, {"title", window.title}, {"pid", window.pid}, {"popup", window.isPopup}};
        try {
            if (auto frame = frameOf(window, deadline))
                json["elements"] = visibleElements(frame->questions, frame->object, window.bounds);
        } catch (const Problem &) {
            // The host reads this window from its pixels, and the others may still answer.
            json.erase("elements");
        }
        if (json.contains("elements") && json["elements"].size() == mostElements)
            json["incomplete"] = true;
        windows.push_back(std::move(json));
    }
    return {{{"windows", std::move(windows)}}};
}

Reply Tree::at(const Request &request)
{
    // As from a picture to the button that holds it.
    constexpr int mostStepsOut = 4;
    const auto deadline = deadlineOf(request);
    const auto x = request.required<int>("x");
    const auto y = request.required<int>("y");
    auto frame = frameOf(windowAt(visibleWindows(*m_desktop->connection()), x, y), deadline);
    std::string object = frame ? deepestAt(frame->questions, frame->object, x, y) : "";
    for (int steps = 0; steps < mostStepsOut && !object.empty(); ++steps) {
        std::string_view role;
        std::string parent;
        frame->questions.role(object, &role).parent(object, &parent).ask();
        if (role == "password" || role == "field")
            return {{{"role", role}}};
        if (atspi::isPressable(role))
            return {{{"role", role}, {"name", nameOf(frame->questions, object)}}};
        object = parent;
    }
    return {};
}

Reply Tree::locate(const Request &request)
{
    const auto deadline = deadlineOf(request);
    const auto id = request.required<std::string>("id");
    const std::string object = id.substr(std::min(id.find('/'), id.size()));
    const std::vector<Window> windows = visibleWindows(*m_desktop->connection());
    Json result = Json::object();
    for (const Window &window : windows) {
        auto frame = frameOf(window, deadline);
        if (!frame || frame->questions.idOf(object) != id)
            continue;
        atspi::Questions &questions = frame->questions;
        std::string_view role;
        atspi::States states;
        Box box;
        questions.role(object, &role).states(object, &states).bounds(object, &box).ask();
        if (!states.has(atspi::State::Showing) || box.isEmpty())
            return {};
        result = {{"name", nameOf(questions, object)}};
        for (const auto &[x, y] : pointsToTry(role == "menuitem" ? box : box & window.bounds)) {
            const Window top = windowAt(windows, x, y);
            if (top.isPopup
                    ? top.pid == window.pid && role == "menuitem"
                    : top.id == window.id && isWithin(questions, deepestAt(questions, frame->object, x, y), object))
                return {{{"name", result["name"]}, {"x", x}, {"y", y}}};
        }
    }
    return {result};
}

Reply Tree::password(const Request &request)
{
    constexpr size_t mostFields = 16;
    const auto deadline = deadlineOf(request);
    const auto x = m_desktop->connection();
    const std::vector<Window> windows = visibleWindows(*x);
    const auto active = std::ranges::find(windows, x->activeWindow(), &Window::id);
    auto frame = active == windows.end() ? std::nullopt : frameOf(*active, deadline);
    if (!frame)
        return {};
    // A search by role is much quicker than one by state.
    std::vector<std::string> fields;
    const auto isPassword = [](std::string_view role) { return role == "password"; };
    frame->questions.matches(frame->object, std::nullopt, isPassword, mostFields, &fields).ask();
    std::vector<atspi::States> states(fields.size());
    for (size_t index = 0; index < fields.size(); ++index)
        frame->questions.states(fields[index], &states[index]);
    frame->questions.ask();
    return {{{"focused", std::ranges::any_of(states, [](auto one) { return one.has(atspi::State::Focused); })}}};
}

Reply Tree::address(const Request &request)
{
    const auto deadline = deadlineOf(request);
    for (const Window &window : visibleWindows(*m_desktop->connection())) {
        auto frame = frameOf(window, deadline);
        std::vector<std::string> pages;
        if (frame)
            frame->questions.embedded(frame->object, &pages).ask();
        if (pages.empty())
            continue;
        std::string ofFirefox;
        std::string ofChromium;
        frame->questions.documentAttribute(pages.front(), "DocURL", &ofFirefox);
        frame->questions.documentAttribute(pages.front(), "URI", &ofChromium).ask();
        return {{{"url", ofFirefox.empty() ? ofChromium : ofFirefox}}};
    }
    return {};
}

std::optional<Tree::Frame> Tree::frameOf(const Window &window, Clock::time_point deadline)
{
    constexpr size_t mostFrames = 64;
    const auto program = window.isPopup ? nullptr : m_bus.programOf(window.pid);
    if (!program)
        return std::nullopt;
    atspi::Questions questions(program, deadline);
    std::vector<std::string> objects;
    questions.children(accessibleRoot, &objects).ask();
    if (objects.size() == 1)
        return Frame{questions, objects.front()};

    // Nothing but their places and titles ties a program's frames to X's windows.
    struct Candidate {
        Box bounds;
        std::string title;
        atspi::States states;
    };
    std::vector<Candidate> frames(std::min(objects.size(), mostFrames));
    for (size_t index = 0; index < frames.size(); ++index) {
        questions.bounds(objects[index], &frames[index].bounds).name(objects[index], &frames[index].title);
        questions.states(objects[index], &frames[index].states);
    }
    questions.ask();
    const auto likeness = [&window](const Candidate &frame) {
        const Box shared = frame.bounds & window.bounds;
        const double area = double(shared.width) * shared.height;
        const double larger = std::max(double(frame.bounds.width) * frame.bounds.height,
                                       double(window.bounds.width) * window.bounds.height);
        return std::tuple(area > 0, frame.title == window.title, static_cast<int>(10 * area / larger),
                          frame.states.has(atspi::State::Active));
    };
    const auto best = std::ranges::max_element(frames, {}, likeness);
    if (best == frames.end() || (best->bounds & window.bounds).isEmpty())
        return std::nullopt;
    return Frame{questions, objects[static_cast<size_t>(best - frames.begin())]};
}

} // namespace glovebox::helper
