#include "action/Keys.h"

#include <QHash>
#include <QRegularExpression>
#include <QSet>

#include <xkbcommon/xkbcommon.h>

#include <algorithm>
#include <array>

namespace glovebox {

namespace {

struct KeyNames {
    Keysym key;
    /// Our name first, then what dialects and browsers call it.
    const char *names;
};

constexpr std::array modifierNames{
    KeyNames{XKB_KEY_Control_L, "ctrl control ctl ControlLeft CtrlLeft LCtrl LeftCtrl LeftControl"},
    KeyNames{XKB_KEY_Control_R, "ctrl ControlRight CtrlRight RCtrl RightCtrl RightControl"},
    KeyNames{XKB_KEY_Alt_L, "alt option opt AltLeft LAlt LeftAlt"},
    KeyNames{XKB_KEY_Alt_R, "alt AltRight RAlt RightAlt AltGr"},
    KeyNames{XKB_KEY_Shift_L, "shift ShiftLeft LShift LeftShift"},
    KeyNames{XKB_KEY_Shift_R, "shift ShiftRight RShift RightShift"},
    KeyNames{XKB_KEY_Super_L, "super meta cmd command win windows MetaLeft Meta_L WinLeft"},
    KeyNames{XKB_KEY_Super_R, "super MetaRight Meta_R WinRight"},
};

constexpr std::array otherKeyNames{
    KeyNames{XKB_KEY_Return, "Return Enter"},
    KeyNames{XKB_KEY_KP_Enter, "KP_Enter NumpadEnter"},
    KeyNames{XKB_KEY_Escape, "Escape Esc"},
    KeyNames{XKB_KEY_Tab, "Tab"},
    KeyNames{XKB_KEY_space, "space Spacebar"},
    KeyNames{XKB_KEY_BackSpace, "BackSpace"},
    KeyNames{XKB_KEY_Delete, "Delete Del"},
    KeyNames{XKB_KEY_Insert, "Insert Ins"},
    KeyNames{XKB_KEY_Home, "Home"},
    KeyNames{XKB_KEY_End, "End"},
    KeyNames{XKB_KEY_Page_Up, "Page_Up PageUp PgUp Prior"},
    KeyNames{XKB_KEY_Page_Down, "Page_Down PageDown PgDn PgDown Next"},
    KeyNames{XKB_KEY_Up, "Up ArrowUp UpArrow"},
    KeyNames{XKB_KEY_Down, "Down ArrowDown DownArrow"},
    KeyNames{XKB_KEY_Left, "Left ArrowLeft LeftArrow"},
    KeyNames{XKB_KEY_Right, "Right ArrowRight RightArrow"},
    KeyNames{XKB_KEY_Caps_Lock, "Caps_Lock CapsLock"},
    KeyNames{XKB_KEY_Num_Lock, "Num_Lock NumLock"},
    KeyNames{XKB_KEY_Scroll_Lock, "Scroll_Lock ScrollLock"},
    KeyNames{XKB_KEY_Print, "Print PrintScreen PrtSc"},
    KeyNames{XKB_KEY_Menu, "Menu ContextMenu Apps"},
    KeyNames{XKB_KEY_plus, "plus"},
    KeyNames{XKB_KEY_minus, "minus dash"},
    KeyNames{XKB_KEY_equal, "equal equals"},
    KeyNames{XKB_KEY_period, "period dot"},
    KeyNames{XKB_KEY_grave, "grave Backquote backtick"},
    KeyNames{XKB_KEY_apostrophe, "apostrophe Quote"},
    KeyNames{XKB_KEY_KP_Add, "KP_Add add NumpadAdd"},
    KeyNames{XKB_KEY_KP_Subtract, "KP_Subtract subtract NumpadSubtract"},
    KeyNames{XKB_KEY_KP_Multiply, "KP_Multiply multiply NumpadMultiply"},
    KeyNames{XKB_KEY_KP_Divide, "KP_Divide divide NumpadDivide"},
    KeyNames{XKB_KEY_KP_Decimal, "KP_Decimal decimal NumpadDecimal"},
    KeyNames{XKB_KEY_KP_Separator, "KP_Separator separator"},
};

constexpr qsizetype maxChordLength = 8;
constexpr qsizetype maxSequenceLength = 100;
constexpr qsizetype maxKeyNameLength = 64;

QStringList namesOf(const KeyNames &entry)
{
    return QString(entry.names).split(' ');
}

QString foldedKeyName(const QString &name)
{
    return name.toLower().remove('_').remove('-').remove(' ');
}

std::optional<Keysym> keyByAlias(const QString &name)
{
    static const QHash<QString, Keysym> aliases = [] {
        QHash<QString, Keysym> table;
        const auto add = [&table](const KeyNames &entry) {
            for (const QString &alias : namesOf(entry))
                table.insert(foldedKeyName(alias), table.value(foldedKeyName(alias), entry.key));
        };
        std::ranges::for_each(modifierNames, add);
        std::ranges::for_each(otherKeyNames, add);
        return table;
    }();
    const auto found = aliases.constFind(foldedKeyName(name));
    return found == aliases.cend() ? std::nullopt : std::optional(*found);
}

std::optional<Keysym> keyByName(const QString &name)
{
    if (name.isEmpty() || name.size() > maxKeyNameLength || name.contains(u'\0'))
        return std::nullopt;
    if (const std::u32string characters = name.toStdU32String(); characters.size() == 1) {
        const bool isKey = QChar::isPrint(characters[0]) || name == "\n" || name == "\t";
        return isKey ? std::optional(keysymOf(characters[0])) : std::nullopt;
    }
    if (const auto key = keyByAlias(name))
        return key;
    // This is how chordName() spells a character that X has no name for.
    static const QRegularExpression codePoint(R"(\AU[0-9A-F]{4,8}\z)");
    if (const char32_t code = name.contains(codePoint) ? name.mid(1).toUInt(nullptr, 16) : 0; QChar::isPrint(code))
        return keysymOf(code);
    // xkbcommon also takes other numbers, which would give one key many names.
    static const QRegularExpression numeric("^(0x|u\\+?)[0-9a-f]+$", QRegularExpression::CaseInsensitiveOption);
    if (numeric.match(name).hasMatch())
        return std::nullopt;
    for (const xkb_keysym_flags flags : {XKB_KEYSYM_NO_FLAGS, XKB_KEYSYM_CASE_INSENSITIVE}) {
        if (const Keysym key = xkb_keysym_from_name(name.toUtf8().constData(), flags); key != XKB_KEY_NoSymbol)
            return key;
    }
    return std::nullopt;
}

Failure unknownKey(const QString &name)
{
    QStringList known{"ctrl", "control", "alt", "shift", "super"};
    for (const KeyNames &entry : otherKeyNames)
        known += namesOf(entry);
    return badInput("Unknown key %1.%2", inQuotes(name), didYouMean(name, known));
}

QStringList keySpellings(Keysym key)
{
    QStringList spellings;
    if (const auto character = characterOf(key); character && key <= XKB_KEY_asciitilde && key != XKB_KEY_space)
        spellings += QString(QChar(*character));
    if (const auto *entry = std::ranges::find(otherKeyNames, key, &KeyNames::key); entry != otherKeyNames.end())
        spellings += namesOf(*entry);
    std::array<char, maxKeyNameLength> name{};
    xkb_keysym_get_name(key, name.data(), name.size());
    // To X, "multiply" is the sign; to agents, it is the keypad's key.
    if (const auto character = characterOf(key); character && keyByAlias(name.data()).value_or(key) != key)
        spellings += QString::fromUcs4(&*character, 1);
    spellings += name.data();
    // Programs treat these as Return, so a rule about Return must see them.
    if (key == XKB_KEY_KP_Enter || key == XKB_KEY_ISO_Enter || key == XKB_KEY_Linefeed)
        spellings += keySpellings(XKB_KEY_Return);
    spellings.removeDuplicates();
    return spellings;
}

/// "ctrl alt-Left" is three names, and "Page Down" and "Alt Gr" are one each.
QStringList namesIn(const QString &words)
{
    static const QRegularExpression firstWord(R"(\A(\w+)(?:\s*-\s*|\s+)(\S.*)\z)");
    const QRegularExpressionMatch parts = firstWord.match(words);
    if (!parts.hasMatch() || !isModifier(keyByName(parts.captured(1)).value_or(XKB_KEY_NoSymbol)))
        return {words};
    const QStringList rest = namesIn(parts.captured(2));
    return keyByName(words) && !keyByName(rest.last()) ? QStringList{words} : QStringList{parts.captured(1)} + rest;
}

Result<QStringList> namesInChord(const QString &text)
{
    if (text.size() > maxChordLength * maxKeyNameLength)
        return unknownKey(text);
    if (text.size() == 1)
        return QStringList{text};
    QStringList names;
    QString name;
    for (const QChar c : text) {
        if (c == '+' && !name.trimmed().isEmpty())
            names += namesIn(std::exchange(name, {}).trimmed());
        else
            name += c;
    }
    if (name.trimmed().isEmpty())
        return badInput("%1 lacks a key. The plus key is called \"plus\".", inQuotes(text));
    return names + namesIn(name.trimmed());
}

/// Each of `items` may itself be a chord.
Result<QList<Keysym>> keysNamed(const QStringList &items, LetterCase letterCase)
{
    if (items.isEmpty())
        return badInput("No key was named.");
    if (items.size() > maxSequenceLength)
        return badInput("A list of keys has at most %1.", maxSequenceLength);
    QList<Keysym> keys;
    for (const QString &item : items) {
        GB_LET(const QStringList names, namesInChord(item));
        for (const QString &name : names) {
            const auto key = keyByName(name);
            if (!key)
                return unknownKey(name);
            keys += *key;
        }
    }
    if (keys.size() > 1 || letterCase == LetterCase::Ignored)
        std::ranges::transform(keys, keys.begin(), xkb_keysym_to_lower);
    return keys;
}

Result<Chord> chordOf(const QList<Keysym> &keys)
{
    if (keys.size() > maxChordLength)
        return badInput("A key combination has at most %1 keys.", maxChordLength);
    // "s+ctrl" must do, and be judged as, what "ctrl+s" does.
    Chord chord;
    for (const bool modifiers : {true, false}) {
        for (const Keysym key : keys) {
            if (isModifier(key) == modifiers && !chord.contains(key))
                chord += key;
        }
    }
    return chord;
}

Result<QList<Chord>> eachKeyInTurn(const QList<Keysym> &keys)
{
    QList<Chord> chords;
    Chord modifiers;
    bool areUsed = false;
    for (const Keysym key : keys) {
        if (!isModifier(key)) {
            GB_LET(chords.emplace_back(), chordOf(modifiers + Chord{key}));
        } else if (areUsed) {
            modifiers = {key};
        } else {
            modifiers += key;
        }
        areUsed = !isModifier(key);
    }
    if (!areUsed) {
        for (const Keysym key : std::as_const(modifiers))
            chords += Chord{key};
    }
    return chords;
}

Result<QList<Chord>> pressesOf(const QList<Keysym> &keys)
{
    if (QSet<Keysym>(keys.begin(), keys.end()).size() < keys.size())
        return eachKeyInTurn(keys);
    GB_LET(const Chord chord, chordOf(keys));
    return QList<Chord>(1, chord);
}

/// An item that is only modifiers belongs to the next one.
Result<QList<Chord>> pressesOfEach(const QStringList &items, LetterCase letterCase)
{
    QList<Chord> chords;
    QStringList waiting;
    for (qsizetype i = 0; i < items.size(); ++i) {
        waiting += items[i];
        GB_LET(const QList<Keysym> keys, keysNamed(waiting, letterCase));
        if (i + 1 < items.size() && std::ranges::all_of(keys, isModifier))
            continue;
        GB_LET(const QList<Chord> presses, pressesOf(keys));
        chords += presses;
        waiting.clear();
    }
    return chords;
}

} // namespace

Result<Chord> parseChord(const QStringList &names, LetterCase letterCase)
{
    return keysNamed(names, letterCase).and_then(chordOf);
}

Result<Chord> parseChord(const QString &text, LetterCase letterCase)
{
    return parseChord(QStringList{text}, letterCase);
}

Result<QList<Chord>> parseKeyPresses(const QStringList &names, LetterCase letterCase)
{
    // In ["ctrl+a", "Delete"] the first chord is complete.
    const auto isWholeChord = [](const QString &item) {
        const Chord chord = parseChord(item).value_or(Chord());
        return chord.size() > 1 && !isModifier(chord.last());
    };
    GB_LET(const QList<Keysym> keys, keysNamed(names, letterCase));
    return std::ranges::any_of(names, isWholeChord) ? pressesOfEach(names, letterCase) : pressesOf(keys);
}

Result<QList<Chord>> parseKeyPresses(const QString &text, LetterCase letterCase)
{
    auto single = parseKeyPresses(QStringList{text}, letterCase);
    static const QRegularExpression loosePlus(R"((?<=\w) \+ (?=\S))");
    const QStringList words = text.simplified().replace(loosePlus, "+").split(' ');
    if (single || words.size() == 1 || words.size() > maxSequenceLength)
        return single;
    return pressesOfEach(words, letterCase);
}

Result<QList<Chord>> parseChordSequence(const QString &text)
{
    return parseKeyPresses(text, LetterCase::Matters);
}

bool isModifier(Keysym key)
{
    return std::ranges::find(modifierNames, key, &KeyNames::key) != modifierNames.end();
}

std::optional<char32_t> characterOf(Keysym key)
{
    const char32_t character = xkb_keysym_to_utf32(key);
    return character != 0 && QChar::isPrint(character) ? std::optional(character) : std::nullopt;
}

Keysym keysymOf(char32_t character)
{
    return character == U'\n' ? XKB_KEY_Return : xkb_utf32_to_keysym(character);
}

QString chordName(const Chord &chord)
{
    return chordSpellings(chord).first();
}

QStringList chordSpellings(const Chord &chord)
{
    QStringList start;
    for (const KeyNames &modifier : modifierNames) {
        if (chord.contains(modifier.key))
            start += namesOf(modifier).first();
    }
    start.removeDuplicates();
    Chord keys = chord;
    keys.removeIf(isModifier);
    if (keys.isEmpty())
        return {start.join('+')};
    const Keysym last = keys.takeLast();
    for (const Keysym key : keys)
        start += keySpellings(key).first();
    QStringList spellings;
    for (const QString &name : keySpellings(last))
        spellings += (start + QStringList{name}).join('+');
    return spellings;
}

} // namespace glovebox
