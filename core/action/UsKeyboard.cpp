#include "action/UsKeyboard.h"

#include <QHash>

#include <xkbcommon/xkbcommon-keysyms.h>

#include <array>
#include <string_view>

namespace glovebox {

namespace {

struct KeyRow {
    int firstCode;
    std::string_view plain;
    std::string_view withShift;
};

constexpr std::array keyRows{
    KeyRow{0x02, "1234567890-=", "!@#$%^&*()_+"},
    KeyRow{0x10, "qwertyuiop[]", "QWERTYUIOP{}"},
    KeyRow{0x1e, "asdfghjkl;'`", "ASDFGHJKL:\"~"},
    KeyRow{0x2b, "\\zxcvbnm,./", "|ZXCVBNM<>?"},
};

QHash<Keysym, PhysicalKey> makeLayout()
{
    // The keypad's digits are left out: what they type depends on Num Lock.
    QHash<Keysym, PhysicalKey> layout{
        {XKB_KEY_Escape, {0x01}},      {XKB_KEY_BackSpace, {0x0e}}, {XKB_KEY_Tab, {0x0f}},
        {XKB_KEY_Return, {0x1c}},      {XKB_KEY_space, {0x39}},     {XKB_KEY_ISO_Left_Tab, {0x0f, true}},
        {XKB_KEY_Control_L, {0x1d}},   {XKB_KEY_Control_R, {0x9d}}, {XKB_KEY_Shift_L, {leftShiftCode}},
        {XKB_KEY_Shift_R, {0x36}},     {XKB_KEY_Alt_L, {0x38}},     {XKB_KEY_Alt_R, {0xb8}},
        {XKB_KEY_Super_L, {0xdb}},     {XKB_KEY_Super_R, {0xdc}},   {XKB_KEY_Menu, {0xdd}},
        {XKB_KEY_Caps_Lock, {0x3a}},   {XKB_KEY_Num_Lock, {0x45}},  {XKB_KEY_Scroll_Lock, {0x46}},
        {XKB_KEY_Home, {0xc7}},        {XKB_KEY_Up, {0xc8}},        {XKB_KEY_Page_Up, {0xc9}},
        {XKB_KEY_Left, {0xcb}},        {XKB_KEY_Right, {0xcd}},     {XKB_KEY_End, {0xcf}},
        {XKB_KEY_Down, {0xd0}},        {XKB_KEY_Page_Down, {0xd1}}, {XKB_KEY_Insert, {0xd2}},
        {XKB_KEY_Delete, {0xd3}},      {XKB_KEY_F11, {0x57}},       {XKB_KEY_F12, {0x58}},
        {XKB_KEY_KP_Enter, {0x9c}},    {XKB_KEY_KP_Add, {0x4e}},    {XKB_KEY_KP_Subtract, {0x4a}},
        {XKB_KEY_KP_Multiply, {0x37}}, {XKB_KEY_KP_Divide, {0xb5}},
    };
    constexpr int f1Code = 0x3b;
    for (Keysym key = XKB_KEY_F1; key <= XKB_KEY_F10; ++key)
        layout[key] = {f1Code + static_cast<int>(key - XKB_KEY_F1)};
    for (const KeyRow &row : keyRows) {
        for (size_t i = 0; i < row.plain.size(); ++i) {
            layout[row.plain[i]] = {row.firstCode + static_cast<int>(i)};
            layout[row.withShift[i]] = {row.firstCode + static_cast<int>(i), true};
        }
    }
    return layout;
}

} // namespace

std::optional<PhysicalKey> physicalKeyFor(Keysym key)
{
    static const QHash<Keysym, PhysicalKey> layout = makeLayout();
    const auto found = layout.constFind(key);
    return found == layout.cend() ? std::nullopt : std::optional(*found);
}

Keysym shifted(Keysym key)
{
    for (const KeyRow &row : keyRows) {
        if (const size_t i = row.plain.find(static_cast<char>(key)); key <= XKB_KEY_asciitilde && i != row.plain.npos)
            return row.withShift[i];
    }
    return key;
}

} // namespace glovebox
