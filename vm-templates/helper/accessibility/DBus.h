#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// As much of D-Bus's wire format as AT-SPI needs, in little-endian. Debian's libdbus cannot be linked statically.
namespace glovebox::helper::dbus {

class Writer {
public:
    Writer &byte(uint8_t value);
    Writer &number(uint32_t value);
    Writer &text(std::string_view value);
    Writer &signature(std::string_view value);
    /// A struct starts at a multiple of 8.
    Writer &align(size_t multiple);

    std::string bytes;
};

/// Throws a Problem at the end of its bytes.
class Reader {
public:
    explicit Reader(std::string_view bytes) : m_bytes(bytes) {}

    uint8_t byte() { return static_cast<uint8_t>(take(1).front()); }
    uint32_t number();
    int integer() { return static_cast<int>(number()); }
    double real();
    std::string_view text();
    std::string_view signature();
    Reader &align(size_t multiple);
    size_t position() const { return m_position; }

private:
    std::string_view take(size_t size);

    std::string_view m_bytes;
    size_t m_position = 0;
};

struct Message {
    enum class Type : uint8_t { Call = 1, Return, Error, Signal };

    std::string path;
    std::string interface;
    std::string member;
    std::string signature;
    std::string body;
    Type type = Type::Call;
    std::string errorName;
    uint32_t serial = 0;
    uint32_t replySerial = 0;
    bool wantsReply = true;

    bool returns(std::string_view expected) const { return type == Type::Return && signature == expected; }
};

inline constexpr size_t fixedHeaderSize = 16;

/// Of the message whose fixed header this starts with.
size_t messageSize(std::string_view start);
std::string encode(const Message &message);
/// Throws a Problem if it is malformed.
Message decode(std::string_view bytes);

} // namespace glovebox::helper::dbus
