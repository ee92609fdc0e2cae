#include "DBus.h"

#include "../System.h"

namespace glovebox::helper::dbus {

namespace {

enum Field : uint8_t { Path = 1, Interface, Member, ErrorName, ReplySerial, Signature = 8 };
constexpr uint8_t noReplyExpected = 1;

size_t roundedUp(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

template <typename T>
T valueOf(std::string_view bytes)
{
    T value{};
    bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
    return value;
}

void readField(Reader &reader, Message &message)
{
    const uint8_t field = reader.align(8).byte();
    const std::string_view type = reader.signature();
    if (type == "u") {
        const uint32_t number = reader.number();
        message.replySerial = field == ReplySerial ? number : message.replySerial;
        return;
    }
    if (type != "s" && type != "o" && type != "g")
        throw Problem("A D-Bus header has a field of an unknown type.");
    const std::string_view text = type == "g" ? reader.signature() : reader.text();
    for (const auto &[known, place] : {std::pair{Path, &message.path},
                                       {Interface, &message.interface},
                                       {Member, &message.member},
                                       {ErrorName, &message.errorName},
                                       {Signature, &message.signature}}) {
        if (field == known)
            *place = text;
    }
}

} // namespace

Writer &Writer::byte(uint8_t value)
{
    bytes += static_cast<char>(value);
    return *this;
}

Writer &Writer::number(uint32_t value)
{
    align(sizeof value).bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    return *this;
}

Writer &Writer::text(std::string_view value)
{
    number(static_cast<uint32_t>(value.size())).bytes += value;
    return byte(0);
}

Writer &Writer::signature(std::string_view value)
{
    byte(static_cast<uint8_t>(value.size())).bytes += value;
    return byte(0);
}

Writer &Writer::align(size_t multiple)
{
    bytes.resize(roundedUp(bytes.size(), multiple));
    return *this;
}

uint32_t Reader::number()
{
    return valueOf<uint32_t>(align(sizeof(uint32_t)).take(sizeof(uint32_t)));
}

double Reader::real()
{
    return valueOf<double>(align(sizeof(double)).take(sizeof(double)));
}

std::string_view Reader::text()
{
    const size_t size = number();
    return take(size + 1).substr(0, size);
}

std::string_view Reader::signature()
{
    const size_t size = byte();
    return take(size + 1).substr(0, size);
}

Reader &Reader::align(size_t multiple)
{
    take(roundedUp(m_position, multiple) - m_position);
    return *this;
}

std::string_view Reader::take(size_t size)
{
    if (size > m_bytes.size() - m_position)
        throw Problem("A D-Bus message ends too early.");
    return m_bytes.substr(std::exchange(m_position, m_position + size), size);
}

size_t messageSize(std::string_view start)
{
    Reader reader(start);
    if (reader.byte() != 'l')
        throw Problem("A D-Bus message is not in little-endian.");
    const size_t bodySize = reader.number();
    reader.number();
    return fixedHeaderSize + roundedUp(reader.number(), 8) + bodySize;
}

std::string encode(const Message &message)
{
    Writer fields;
    const auto addText = [&fields](Field field, const char *type, const std::string &text) {
        if (!text.empty())
            fields.align(8).byte(field).signature(type).text(text);
    };
    addText(Path, "o", message.path);
    addText(Interface, "s", message.interface);
    addText(Member, "s", message.member);
    addText(ErrorName, "s", message.errorName);
    if (message.replySerial != 0)
        fields.align(8).byte(ReplySerial).signature("u").number(message.replySerial);
    if (!message.signature.empty())
        fields.align(8).byte(Signature).signature("g").signature(message.signature);

    Writer whole;
    whole.byte('l').byte(static_cast<uint8_t>(message.type)).byte(message.wantsReply ? 0 : noReplyExpected).byte(1);
    whole.number(static_cast<uint32_t>(message.body.size())).number(message.serial);
    whole.number(static_cast<uint32_t>(fields.bytes.size())).bytes += fields.bytes;
    return whole.align(8).bytes + message.body;
}

Message decode(std::string_view bytes)
{
    Reader reader(bytes);
    Message message;
    reader.byte();
    message.type = static_cast<Message::Type>(reader.byte());
    message.wantsReply = (reader.byte() & noReplyExpected) == 0;
    reader.number();
    message.serial = reader.number();
    for (const size_t end = fixedHeaderSize + reader.number(); reader.position() < end;)
        readField(reader, message);
    message.body = bytes.substr(reader.align(8).position());
    return message;
}

} // namespace glovebox::helper::dbus
