#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace glovebox::helper {

/// The keysym that types a character; none for a control character other than a line break or a tab.
std::optional<uint32_t> keysymFor(char32_t character);

/// Lends keycodes to keysyms that the keyboard lacks. A program looks a keycode up when it reads the event, not when
/// the key was pressed, so a keycode keeps its meaning until its events are known to have been consumed.
class SpareKeys {
public:
    struct Loan {
        uint8_t keycode;
        bool isNew; ///< The server has yet to be told.
    };

    explicit SpareKeys(const std::vector<uint8_t> &keycodes);

    /// Reuses the keycode that has rested longest. Empty if all are in use.
    std::optional<Loan> lend(uint32_t keysym);
    /// Every event so far has been consumed.
    void markConsumed() { m_consumedUpTo = m_time; }
    /// A key that is held down keeps its meaning.
    void setHeld(uint8_t keycode, bool held);

private:
    struct Key {
        uint8_t keycode;
        uint32_t keysym = 0;
        uint64_t lastUse = 0;
        bool held = false;
    };

    std::vector<Key> m_keys;
    uint64_t m_time = 0;
    uint64_t m_consumedUpTo = 0;
};

} // namespace glovebox::helper
