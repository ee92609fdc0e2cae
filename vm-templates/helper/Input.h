#pragma once

#include "Desktop.h"
#include "SpareKeys.h"

#include <map>
#include <set>

namespace glovebox::helper {

/// The input that the virtual keyboard and tablet cannot give, made with XTEST.
class Input {
public:
    explicit Input(Desktop &desktop) : m_desktop(desktop) {}

    Reply type(const Request &request);
    Reply key(const Request &request);
    Reply button(const Request &request);
    Reply repeat(const Request &request);

private:
    struct Stroke {
        uint8_t keycode;
        bool shifted;
    };

    enum class Keys { Any, SpareOnly };

    Stroke strokeForKey(const Request &request, long long keysym);
    void attach();
    void learnKeyboard();
    /// Strokes for as many of the keysyms as there are keys for at once, and for one at least.
    std::vector<Stroke> prepare(const Request &request, std::u32string_view keysyms, Keys keys = Keys::Any);
    void remap(const std::map<uint8_t, uint32_t> &keysyms) const;
    void fake(uint8_t eventType, uint8_t detail) const;
    void toggleCapsLock() const;

    Desktop &m_desktop;
    std::mutex m_mutex;
    std::shared_ptr<const XConnection> m_x;
    std::map<uint32_t, Stroke> m_fixedKeys;
    std::map<long long, Stroke> m_heldKeys;
    SpareKeys m_spareKeys{{}};
    /// The windows that may have events of spare keys still to read.
    std::set<xcb_window_t> m_recipients;
};

} // namespace glovebox::helper
