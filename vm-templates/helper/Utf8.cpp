#include "Utf8.h"

#include <bit>

namespace glovebox::helper {

namespace {

/// Removes the first character from `bytes`, which is not empty.
char32_t takeCharacter(std::string_view &bytes)
{
    constexpr char32_t replacement = 0xfffd;
    constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const auto lead = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    const auto length = static_cast<size_t>(std::countl_one(lead));
    if (length == 0)
        return lead;
    if (length == 1 || length > 4 || bytes.size() < length - 1)
        return replacement;
    char32_t character = lead & (0x7fU >> length);
    for (const char next : bytes.substr(0, length - 1)) {
        if ((next & 0xc0) != 0x80)
            return replacement;
        character = character << 6 | (next & 0x3f);
    }
    if (character < smallest[length] || character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
        return replacement;
    bytes.remove_prefix(length - 1);
    return character;
}

} // namespace

std::u32string decodeUtf8(std::string_view bytes)
{
    std::u32string text;
    while (!bytes.empty())
        text += takeCharacter(bytes);
    return text;
}

std::string_view firstCharacters(std::string_view bytes, size_t count)
{
    std::string_view rest = bytes;
    for (; count > 0 && !rest.empty(); --count)
        takeCharacter(rest);
    return bytes.substr(0, bytes.size() - rest.size());
}

} // namespace glovebox::helper
