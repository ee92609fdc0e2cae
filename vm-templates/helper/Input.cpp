#include "Input.h"

#include "Utf8.h"

#include <xcb/xtest.h>

namespace glovebox::helper {

namespace {

constexpr uint8_t firstKeycode = 9;
constexpr uint8_t lastKeycode = 255;
constexpr uint8_t lastKeycodeOfMainBlock = 65;
constexpr uint8_t leftShiftKeycode = 50;
constexpr uint8_t capsLockKeycode = 66;

/// Beyond a PC keyboard's keys, in evdev's numbering, and neither browser, media, F13 to F24 nor modifier keys.
bool isSpare(int keycode)
{
    return (keycode >= 136 && keycode <= 165) || (keycode >= 175 && keycode <= 190) || keycode >= 208;
}

} // namespace

Reply Input::type(const Request &request)
{
    const std::u32string text = decodeUtf8(request.required<std::string>("text"));
    std::u32string keysyms;
    for (size_t i = 0; i < text.size() && keysymFor(text[i]); ++i)
        keysyms += static_cast<char32_t>(*keysymFor(text[i]));

    const std::lock_guard lock(m_mutex);
    attach();
    const bool capsLock = m_x->ask(xcb_query_pointer, xcb_query_pointer_reply, m_x->root())->mask & XCB_MOD_MASK_LOCK;
    if (capsLock)
        toggleCapsLock();
    size_t delivered = 0;
    std::string problem = keysyms.size() < text.size() ? "A control character cannot be typed." : "";
    try {
        while (delivered < keysyms.size()) {
            const std::vector<Stroke> strokes = prepare(request, std::u32string_view(keysyms).substr(delivered));
            for (const Stroke &stroke : strokes) {
                if (stroke.shifted)
                    fake(XCB_KEY_PRESS, leftShiftKeycode);
                fake(XCB_KEY_PRESS, stroke.keycode);
                fake(XCB_KEY_RELEASE, stroke.keycode);
                if (stroke.shifted)
                    fake(XCB_KEY_RELEASE, leftShiftKeycode);
            }
            m_recipients.insert(m_x->activeWindow());
            delivered += strokes.size();
        }
    } catch (const Problem &error) {
        problem = error.what();
    }
    if (capsLock)
        toggleCapsLock();
    Reply reply{{{"delivered", delivered}}};
    if (!problem.empty())
        reply.result["problem"] = problem;
    return reply;
}

Reply Input::key(const Request &request)
{
    const auto keysym = request.required<long long>("keysym");
    const auto down = request.required<bool>("down");
    if (keysym <= 0 || keysym > 0x1fffffff)
        throw badInput(std::to_string(keysym) + " is not a keysym.");
    const std::lock_guard lock(m_mutex);
    attach();
    // A key comes up as it went down, whatever Shift has done since.
    const auto held = m_heldKeys.extract(keysym);
    const Stroke stroke = held ? held.mapped() : strokeForKey(request, keysym);
    if (down)
        m_heldKeys[keysym] = stroke;
    m_spareKeys.setHeld(stroke.keycode, down);
    if (stroke.shifted && down)
        fake(XCB_KEY_PRESS, leftShiftKeycode);
    fake(down ? XCB_KEY_PRESS : XCB_KEY_RELEASE, stroke.keycode);
    if (stroke.shifted && !down)
        fake(XCB_KEY_RELEASE, leftShiftKeycode);
    m_recipients.insert(m_x->activeWindow());
    return {};
}

Reply Input::button(const Request &request)
{
    const int number = request.required<int>("button");
    if (number < 1 || number > 9)
        throw badInput("There is no button " + std::to_string(number) + ".");
    const std::lock_guard lock(m_mutex);
    attach();
    fake(request.required<bool>("down") ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE, static_cast<uint8_t>(number));
    m_x->roundTrip();
    return {};
}

Reply Input::repeat(const Request &request)
{
    m_desktop.connection()->setAutorepeat(request.required<bool>("on"));
    return {};
}

Input::Stroke Input::strokeForKey(const Request &request, long long keysym)
{
    const bool isShiftDown =
        m_x->ask(xcb_query_pointer, xcb_query_pointer_reply, m_x->root())->mask & XCB_MOD_MASK_SHIFT;
    const auto withShift = isShiftDown ? request.optional<uint32_t>("shifted") : std::nullopt;
    const std::u32string wanted(1, static_cast<char32_t>(withShift.value_or(keysym)));
    if (!withShift)
        return prepare(request, wanted).front();
    // Shift would turn a key that has this character on its lower level into another. A spare key has it on both.
    const auto fixed = m_fixedKeys.find(*withShift);
    const bool isOnUpperLevel = fixed != m_fixedKeys.end() && fixed->second.shifted;
    return {isOnUpperLevel ? fixed->second.keycode : prepare(request, wanted, Keys::SpareOnly).front().keycode, false};
}

void Input::attach()
{
    if (const auto x = m_desktop.connection(); x != m_x) {
        m_x = x;
        learnKeyboard();
    }
}

void Input::learnKeyboard()
{
    const auto mapping = m_x->ask(xcb_get_keyboard_mapping, xcb_get_keyboard_mapping_reply, firstKeycode,
                                  lastKeycode - firstKeycode + 1);
    const xcb_keysym_t *keysyms = xcb_get_keyboard_mapping_keysyms(mapping.get());
    std::vector<uint8_t> spare;
    m_fixedKeys.clear();
    m_heldKeys.clear();
    for (int number = firstKeycode; number <= lastKeycode; ++number, keysyms += mapping->keysyms_per_keycode) {
        const auto keycode = static_cast<uint8_t>(number);
        if (isSpare(keycode)) {
            spare.push_back(keycode);
            continue;
        }
        // Past the main block lie dead keys, keypad keys and ones that the window manager takes for itself.
        if (keycode <= lastKeycodeOfMainBlock) {
            m_fixedKeys.insert({keysyms[0], {keycode, false}});
            m_fixedKeys.insert({keysyms[1], {keycode, true}});
        } else if (keysyms[0] >= 0xff00 && keysyms[0] <= 0xffff) {
            m_fixedKeys.insert({keysyms[0], {keycode, false}});
        }
    }
    m_spareKeys = SpareKeys(spare);
    m_recipients.clear();
}

std::vector<Input::Stroke> Input::prepare(const Request &request, std::u32string_view keysyms, Keys keys)
{
    std::vector<Stroke> strokes;
    std::map<uint8_t, uint32_t> changes;
    for (const char32_t keysym : keysyms) {
        if (const auto fixed = m_fixedKeys.find(keysym); keys == Keys::Any && fixed != m_fixedKeys.end()) {
            strokes.push_back(fixed->second);
            continue;
        }
        auto loan = m_spareKeys.lend(keysym);
        if (!loan && !strokes.empty())
            break;
        if (!loan) {
            for (const xcb_window_t window : m_recipients) {
                if (!m_desktop.waitUntilConsumed(request, window))
                    throw Problem("The program with the focus has stopped reading its input.", "timed_out");
            }
            m_recipients.clear();
            m_spareKeys.markConsumed();
            loan = m_spareKeys.lend(keysym);
        }
        if (!loan)
            throw Problem("Too many keys are held down.");
        if (loan->isNew)
            changes[loan->keycode] = keysym;
        strokes.push_back({loan->keycode, false});
    }
    remap(changes);
    m_recipients.insert(m_x->activeWindow());
    return strokes;
}

void Input::remap(const std::map<uint8_t, uint32_t> &keysyms) const
{
    // Every change makes every program reload the keyboard, so neighbours go in one request.
    for (auto it = keysyms.begin(); it != keysyms.end();) {
        const uint8_t first = it->first;
        uint8_t count = 0;
        // A keysym alone would be split into its lower and upper case.
        std::vector<xcb_keysym_t> bothLevels;
        for (; it != keysyms.end() && it->first == first + count; ++it, ++count)
            bothLevels.insert(bothLevels.end(), 2, it->second);
        xcb_change_keyboard_mapping(m_x->get(), count, first, 2, bothLevels.data());
    }
}

void Input::fake(uint8_t eventType, uint8_t detail) const
{
    xcb_test_fake_input(m_x->get(), eventType, detail, XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

void Input::toggleCapsLock() const
{
    fake(XCB_KEY_PRESS, capsLockKeycode);
    fake(XCB_KEY_RELEASE, capsLockKeycode);
    m_x->roundTrip();
}

} // namespace glovebox::helper
