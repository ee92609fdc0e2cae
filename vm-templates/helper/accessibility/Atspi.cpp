#include "Atspi.h"

#include "../Utf8.h"

#include <algorithm>
#include <array>

namespace glovebox::helper::atspi {

namespace {

constexpr uint32_t roleCount = 160;
constexpr uint32_t screenCoordinates = 0;
const std::string interfacePrefix = "org.a11y.atspi.";

/// Empty for the null object.
std::string objectIn(dbus::Reader &reader)
{
    constexpr size_t longestPath = 100;
    reader.align(8).text();
    const std::string_view path = reader.text();
    return std::string(path.ends_with("/null") || path.size() > longestPath ? "" : path);
}

std::vector<std::string> objectsIn(dbus::Reader &reader)
{
    const size_t size = reader.number();
    std::vector<std::string> objects;
    for (const size_t end = reader.align(8).position() + size; reader.position() < end;)
        objects.push_back(objectIn(reader));
    return objects;
}

std::string shortTextIn(dbus::Reader &reader)
{
    constexpr size_t longestName = 300;
    return std::string(firstCharacters(reader.text(), longestName));
}

dbus::Writer pointOnScreen(int x, int y)
{
    return dbus::Writer().number(static_cast<uint32_t>(x)).number(static_cast<uint32_t>(y)).number(screenCoordinates);
}

} // namespace

std::string_view roleName(uint32_t role)
{
    // The numbers are those of AtspiRole.
    static const auto names = [] {
        const std::map<std::string_view, std::vector<uint32_t>> roles{
            {"button", {43, 62, 129}},
            {"canvas", {6, 18}},
            {"checkbox", {7, 130}},
            {"combobox", {11}},
            {"dialog", {16}},
            {"field", {52, 61, 79}},
            {"group", {2, 39, 54, 64, 101}},
            {"heading", {83}},
            {"image", {26, 27}},
            {"inline", {116, 119, 120, 125, 126, 127}},
            {"item", {91}},
            {"link", {88}},
            {"menuitem", {8, 33, 35, 45}},
            {"password", {40}},
            {"progress", {42, 103}},
            {"radio", {44}},
            {"slider", {51}},
            {"tab", {37}},
            {"text", {10, 29, 32, 47,  56,  57,  58,  60,  71,  72,  73,  81,  82, 85,
                      87, 95, 97, 105, 108, 109, 110, 111, 112, 115, 122, 123, 124}}};
        std::array<std::string_view, roleCount> byNumber;
        for (const auto &[name, numbers] : roles) {
            for (const uint32_t number : numbers)
                byNumber.at(number) = name;
        }
        return byNumber;
    }();
    return role < roleCount ? names.at(role) : "";
}

bool isPressable(std::string_view role)
{
    return role == "button" || role == "link" || role == "menuitem";
}

bool isProse(std::string_view role)
{
    return role == "text" || role == "inline" || role == "heading";
}

void Questions::ask()
{
    // So a program that hangs is given up sooner than one that is slow.
    constexpr auto longestBatch = 5s;
    const auto takers = std::exchange(m_takers, {});
    const std::vector<dbus::Message> replies =
        m_program->ask(std::exchange(m_calls, {}), std::min(m_deadline, Clock::now() + longestBatch));
    for (size_t index = 0; index < replies.size(); ++index) {
        if (dbus::Reader reader(replies[index].body); replies[index].returns(takers[index].first))
            takers[index].second(reader);
    }
}

Questions &Questions::role(const std::string &object, std::string_view *role)
{
    return call(object, "Accessible", "GetRole", "", {}, "u",
                [role](dbus::Reader &reader) { *role = roleName(reader.number()); });
}

Questions &Questions::states(const std::string &object, States *states)
{
    return call(object, "Accessible", "GetState", "", {}, "au",
                [states](dbus::Reader &reader) { states->bits = reader.number() > 0 ? reader.number() : 0; });
}

Questions &Questions::bounds(const std::string &object, Box *bounds)
{
    return call(object, "Component", "GetExtents", "u", dbus::Writer().number(screenCoordinates), "(iiii)",
                [bounds](dbus::Reader &in) { *bounds = {in.integer(), in.integer(), in.integer(), in.integer()}; });
}

Questions &Questions::name(const std::string &object, std::string *name)
{
    return property(object, "Accessible", "Name", "s", [name](dbus::Reader &reader) { *name = shortTextIn(reader); });
}

Questions &Questions::description(const std::string &object, std::string *description)
{
    return property(object, "Accessible", "Description", "s",
                    [description](dbus::Reader &reader) { *description = shortTextIn(reader); });
}

Questions &Questions::hasText(const std::string &object, bool *hasText)
{
    return call(object, "Accessible", "GetInterfaces", "", {}, "as", [hasText](dbus::Reader &reader) {
        for (const size_t end = sizeof(uint32_t) + reader.number(); reader.position() < end;)
            *hasText = reader.text() == interfacePrefix + "Text" || *hasText;
    });
}

Questions &Questions::text(const std::string &object, std::optional<std::string> *text)
{
    constexpr uint32_t toTheEnd = UINT32_MAX;
    return call(object, "Text", "GetText", "ii", dbus::Writer().number(0).number(toTheEnd), "s",
                [text](dbus::Reader &reader) { *text = reader.text(); });
}

Questions &Questions::length(const std::string &object, int *characters)
{
    return property(object, "Text", "CharacterCount", "i",
                    [characters](dbus::Reader &reader) { *characters = reader.integer(); });
}

Questions &Questions::offsetAt(const std::string &object, int x, int y, int *offset)
{
    return call(object, "Text", "GetOffsetAtPoint", "iiu", pointOnScreen(x, y), "i",
                [offset](dbus::Reader &reader) { *offset = reader.integer(); });
}

Questions &Questions::number(const std::string &object, std::optional<double> *number)
{
    return property(object, "Value", "CurrentValue", "d", [number](dbus::Reader &reader) { *number = reader.real(); });
}

Questions &Questions::documentAttribute(const std::string &object, const char *attribute, std::string *value)
{
    return call(object, "Document", "GetAttributeValue", "s", dbus::Writer().text(attribute), "s",
                [value](dbus::Reader &reader) { *value = reader.text().substr(0, 4 * kibibyte); });
}

Questions &Questions::parent(const std::string &object, std::string *parent)
{
    return property(object, "Accessible", "Parent", "(so)",
                    [parent](dbus::Reader &reader) { *parent = objectIn(reader); });
}

Questions &Questions::children(const std::string &object, std::vector<std::string> *children)
{
    return call(object, "Accessible", "GetChildren", "", {}, "a(so)",
                [children](dbus::Reader &reader) { *children = objectsIn(reader); });
}

Questions &Questions::selectedChild(const std::string &object, std::string *child)
{
    return call(object, "Selection", "GetSelectedChild", "i", dbus::Writer().number(0), "(so)",
                [child](dbus::Reader &reader) { *child = objectIn(reader); });
}

Questions &Questions::childAt(const std::string &object, int x, int y, std::string *child)
{
    return call(object, "Component", "GetAccessibleAtPoint", "iiu", pointOnScreen(x, y), "(so)",
                [child](dbus::Reader &reader) { *child = objectIn(reader); });
}

Questions &Questions::embedded(const std::string &object, std::vector<std::string> *documents)
{
    return call(object, "Accessible", "GetRelationSet", "", {}, "a(ua(so))", [documents](dbus::Reader &reader) {
        constexpr uint32_t embeds = 13;
        const size_t size = reader.number();
        for (const size_t end = reader.align(8).position() + size; reader.position() < end;) {
            const uint32_t relation = reader.align(8).number();
            if (std::vector<std::string> targets = objectsIn(reader); relation == embeds)
                *documents = std::move(targets);
        }
    });
}

Questions &Questions::matches(const std::string &object, std::optional<State> state,
                              bool (*isWanted)(std::string_view role), size_t most, std::vector<std::string> *found)
{
    constexpr uint32_t all = 1;
    constexpr uint32_t any = 2;
    constexpr uint32_t inReadingOrder = 1;
    std::array<uint32_t, roleCount / 32> roles{};
    for (uint32_t role = 0; role < roleCount; ++role)
        roles.at(role / 32) |= isWanted(roleName(role)) ? 1U << role % 32 : 0;
    // Each part is an array, and how it is to match: states, attributes, roles and interfaces.
    dbus::Writer rule;
    rule.number(2 * sizeof(uint32_t)).number(state ? 1U << static_cast<int>(*state) : 0).number(0).number(all);
    rule.number(0).align(8).number(all);
    rule.number(sizeof roles);
    for (const uint32_t bits : roles)
        rule.number(bits);
    rule.number(any).number(0).number(all);
    const uint32_t isInverted = 0;
    const uint32_t descends = 1;
    rule.number(isInverted).number(inReadingOrder).number(static_cast<uint32_t>(most)).number(descends);
    return call(object, "Collection", "GetMatches", "(aiia{ss}iaiiasib)uib", rule, "a(so)",
                [found, most](dbus::Reader &reader) {
                    *found = objectsIn(reader);
                    found->resize(std::min(found->size(), most));
                });
}

Questions &Questions::call(const std::string &object, const std::string &interface, const char *member,
                           const char *signature, const dbus::Writer &arguments, const char *returns, Take take)
{
    // A program hangs up on a malformed path.
    const auto isAllowed = [](unsigned char one) { return std::isalnum(one) != 0 || one == '_' || one == '/'; };
    if (!object.starts_with('/') || object.ends_with('/') || object.find("//") != std::string::npos ||
        !std::ranges::all_of(object, isAllowed))
        return *this;
    m_calls.push_back({object, interface.starts_with("org.") ? interface : interfacePrefix + interface, member,
                       signature, arguments.bytes});
    m_takers.emplace_back(returns, std::move(take));
    return *this;
}

Questions &Questions::property(const std::string &object, const std::string &interface, const char *name,
                               const char *type, const Take &take)
{
    return call(object, "org.freedesktop.DBus.Properties", "Get", "ss",
                dbus::Writer().text(interfacePrefix + interface).text(name), "v", [type, take](dbus::Reader &reader) {
                    if (reader.signature() == type)
                        take(reader);
                });
}

} // namespace glovebox::helper::atspi
