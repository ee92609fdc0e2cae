#include "SpareKeys.h"

#include <algorithm>

namespace glovebox::helper {

std::optional<uint32_t> keysymFor(char32_t character)
{
    constexpr uint32_t returnKeysym = 0xff0d;
    constexpr uint32_t tabKeysym = 0xff09;
    constexpr uint32_t unicodeKeysyms = 0x01000000;
    if (character == '\n' || character == '\r')
        return returnKeysym;
    if (character == '\t')
        return tabKeysym;
    if (character < 0x20 || (character >= 0x7f && character < 0xa0))
        return {};
    return character < 0x100 ? character : unicodeKeysyms + character;
}

SpareKeys::SpareKeys(const std::vector<uint8_t> &keycodes)
{
    for (const uint8_t keycode : keycodes)
        m_keys.push_back({keycode});
}

std::optional<SpareKeys::Loan> SpareKeys::lend(uint32_t keysym)
{
    auto key = std::ranges::find(m_keys, keysym, &Key::keysym);
    const bool isNew = key == m_keys.end();
    if (isNew) {
        key = std::ranges::min_element(m_keys, {}, [](const Key &each) { return std::pair(each.held, each.lastUse); });
        if (key == m_keys.end() || key->held || key->lastUse > m_consumedUpTo)
            return {};
    }
    key->keysym = keysym;
    key->lastUse = ++m_time;
    return Loan{key->keycode, isNew};
}

void SpareKeys::setHeld(uint8_t keycode, bool held)
{
    if (const auto key = std::ranges::find(m_keys, keycode, &Key::keycode); key != m_keys.end())
        key->held = held;
}

} // namespace glovebox::helper
