#pragma once

#include <string>
#include <string_view>

namespace glovebox::helper {

/// A byte that is not part of a valid sequence becomes U+FFFD.
std::u32string decodeUtf8(std::string_view bytes);

/// The longest start of `bytes` that holds at most `count` characters.
std::string_view firstCharacters(std::string_view bytes, size_t count);

} // namespace glovebox::helper
