#include "Windows.h"

#include <algorithm>

namespace glovebox::helper {

namespace {

std::vector<xcb_window_t> childrenOf(const XConnection &x, xcb_window_t window)
{
    const auto tree = x.tryAsk(xcb_query_tree, xcb_query_tree_reply, window);
    const xcb_window_t *children = tree ? xcb_query_tree_children(tree.get()) : nullptr;
    return {children, children + (tree ? tree->children_len : 0)};
}

/// The root's children that are drawn, the topmost first. Most are not, so all are asked about at once.
std::vector<Window> mappedWindows(const XConnection &x)
{
    std::vector<std::pair<xcb_window_t, xcb_get_window_attributes_cookie_t>> questions;
    for (const xcb_window_t window : childrenOf(x, x.root()))
        questions.emplace_back(window, xcb_get_window_attributes(x.get(), window));
    std::vector<Window> windows;
    for (const auto &[window, cookie] : questions) {
        const XOwned<xcb_get_window_attributes_reply_t> is(xcb_get_window_attributes_reply(x.get(), cookie, nullptr));
        if (is && is->map_state == XCB_MAP_STATE_VIEWABLE && is->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT)
            windows.push_back({window});
    }
    std::ranges::reverse(windows);
    return windows;
}

Box boundsOf(const XConnection &x, xcb_window_t window)
{
    const auto shape = x.tryAsk(xcb_get_geometry, xcb_get_geometry_reply, window);
    return shape ? Box{shape->x, shape->y, shape->width, shape->height} : Box();
}

} // namespace

Box Box::operator&(const Box &other) const
{
    // A toolkit may give any number for what is not on the screen.
    const auto overlap = [](long long start, long long length, long long otherStart, long long otherLength) {
        const long long end = std::min(start + length, otherStart + otherLength);
        return static_cast<int>(std::max(end - std::max(start, otherStart), 0LL));
    };
    return {std::max(x, other.x), std::max(y, other.y), overlap(x, width, other.x, other.width),
            overlap(y, height, other.y, other.height)};
}

std::vector<Window> visibleWindows(const XConnection &x)
{
    constexpr size_t mostWindows = 32;
    const Box screen = boundsOf(x, x.root());
    const std::vector<uint32_t> managed = x.property(x.root(), "_NET_CLIENT_LIST");
    std::vector<Window> windows;
    for (Window &window : mappedWindows(x)) {
        window.bounds = boundsOf(x, window.id) & screen;
        const auto hidesIt = [&window](const Window &above) { return (above.bounds & window.bounds) == window.bounds; };
        if (window.bounds.width < 2 || window.bounds.height < 2 || std::ranges::any_of(windows, hidesIt))
            continue;
        const std::vector<xcb_window_t> framed = childrenOf(x, window.id);
        const auto client = std::ranges::find_first_of(framed, managed);
        window.isPopup = client == framed.end();
        window.id = window.isPopup ? window.id : *client;
        const std::vector<uint32_t> pid = x.property(window.id, "_NET_WM_PID");
        window.pid = pid.empty() ? 0 : static_cast<pid_t>(pid.front());
        window.title = window.isPopup ? "" : titleOf(x, window.id);
        windows.push_back(std::move(window));
        if (windows.size() == mostWindows)
            break;
    }
    return windows;
}

std::string titleOf(const XConnection &x, xcb_window_t window)
{
    constexpr uint32_t mostWords = 256;
    for (const xcb_atom_t property : {x.atom("_NET_WM_NAME"), xcb_atom_t(XCB_ATOM_WM_NAME)}) {
        const auto name = x.tryAsk(xcb_get_property, xcb_get_property_reply, false, window, property,
                                   XCB_GET_PROPERTY_TYPE_ANY, 0, mostWords);
        if (name && name->value_len > 0)
            return {static_cast<const char *>(xcb_get_property_value(name.get())), name->value_len};
    }
    return {};
}

} // namespace glovebox::helper
