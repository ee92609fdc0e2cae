// Covers the guest's screen with a window, and prints a line for each input event that a program would get there.

#include <cstdio>
#include <cstdlib>

#include <xcb/xcb.h>

namespace {

xcb_keysym_t unshiftedKeysym(xcb_connection_t *connection, xcb_keycode_t code)
{
    auto *mapping = xcb_get_keyboard_mapping_reply(connection, xcb_get_keyboard_mapping(connection, code, 1), nullptr);
    const xcb_keysym_t keysym = mapping ? xcb_get_keyboard_mapping_keysyms(mapping)[0] : 0;
    std::free(mapping);
    return keysym;
}

void printEvent(xcb_connection_t *connection, const xcb_generic_event_t *generic)
{
    // Key, button and motion events have one layout.
    const auto *event = reinterpret_cast<const xcb_button_press_event_t *>(generic);
    const int type = generic->response_type;
    const char *way = type == XCB_KEY_PRESS || type == XCB_BUTTON_PRESS ? "down" : "up";
    if (type == XCB_KEY_PRESS || type == XCB_KEY_RELEASE)
        std::printf("key %x %s\n", unshiftedKeysym(connection, event->detail), way);
    else if (type == XCB_BUTTON_PRESS || type == XCB_BUTTON_RELEASE)
        std::printf("button %d %s %d,%d\n", event->detail, way, event->root_x, event->root_y);
    else if (type == XCB_MOTION_NOTIFY && (event->state & XCB_BUTTON_MASK_1) != 0)
        std::printf("drag %d,%d\n", event->root_x, event->root_y);
    std::fflush(stdout);
}

} // namespace

int main()
{
    xcb_connection_t *connection = xcb_connect(nullptr, nullptr);
    if (xcb_connection_has_error(connection) != 0)
        return 1;
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    const xcb_window_t window = xcb_generate_id(connection);
    const uint32_t settings[] = {1, XCB_EVENT_MASK_BUTTON_PRESS | XCB_EVENT_MASK_BUTTON_RELEASE |
                                        XCB_EVENT_MASK_POINTER_MOTION};
    xcb_create_window(connection, 0, window, screen->root, 0, 0, screen->width_in_pixels, screen->height_in_pixels, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, XCB_CW_OVERRIDE_REDIRECT | XCB_CW_EVENT_MASK,
                      settings);
    xcb_map_window(connection, window);
    const auto grab =
        xcb_grab_keyboard(connection, 0, window, XCB_CURRENT_TIME, XCB_GRAB_MODE_ASYNC, XCB_GRAB_MODE_ASYNC);
    std::free(xcb_grab_keyboard_reply(connection, grab, nullptr));
    std::puts("ready");
    std::fflush(stdout);
    while (xcb_generic_event_t *event = xcb_wait_for_event(connection)) {
        printEvent(connection, event);
        std::free(event);
    }
    return 0;
}
