#include "pyautogui/PyAutoGui.h"

#include "action/Fields.h"
#include "action/Gestures.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace glovebox {

namespace {

/// Each function's parameters, in order. Those that only slow a gesture down are read past.
const QMap<QString, QString> &pyAutoGuiSignatures()
{
    static const QMap<QString, QString> signatures{{"click", "x y clicks interval button duration tween"},
                                                   {"leftClick", "x y interval duration tween"},
                                                   {"rightClick", "x y interval duration tween"},
                                                   {"middleClick", "x y interval duration tween"},
                                                   {"doubleClick", "x y interval button duration tween"},
                                                   {"tripleClick", "x y interval button duration tween"},
                                                   {"mouseDown", "x y button duration tween"},
                                                   {"mouseUp", "x y button duration tween"},
                                                   {"moveTo", "x y duration tween"},
                                                   {"moveRel", "xOffset yOffset duration tween"},
                                                   {"dragTo", "x y duration tween button"},
                                                   {"dragRel", "xOffset yOffset duration tween button"},
                                                   {"scroll", "clicks x y"},
                                                   {"hscroll", "clicks x y"},
                                                   {"write", "message interval"},
                                                   {"press", "keys presses interval"},
                                                   {"keyDown", "key"},
                                                   {"keyUp", "key"},
                                                   {"hotkey", "keys interval"},
                                                   {"sleep", "seconds"},
                                                   {"wait", "seconds"},
                                                   {"copy", "text"},
                                                   {"terminate", "status answer"},
                                                   {"screenshot", "imageFilename region"}};
    return signatures;
}

Result<QString> pyAutoGuiFunction(const QString &dotted)
{
    static const QMap<QString, QString> aliases{{"move", "moveRel"},
                                                {"drag", "dragRel"},
                                                {"vscroll", "scroll"},
                                                {"typewrite", "write"},
                                                {"shortcut", "hotkey"}};
    // `computer` is what models that were trained on OSWorld's kind of data call beside PyAutoGUI.
    static const QMap<QString, QString> others{{"time.sleep", "sleep"},
                                               {"pyperclip.copy", "copy"},
                                               {"computer.wait", "wait"},
                                               {"computer.terminate", "terminate"},
                                               {"computer.triple_click", "tripleClick"}};
    if (others.contains(dotted))
        return others[dotted];
    const QString name = dotted.section('.', 1);
    if (!dotted.startsWith("pyautogui.") || !pyAutoGuiSignatures().contains(aliases.value(name, name)))
        return badInput("%1 is not one of PyAutoGUI's mouse and keyboard functions.", inQuotes(dotted));
    return aliases.value(name, name);
}

Result<QJsonObject> bindArguments(const QString &function, const PythonCall &call)
{
    const QStringList parameters = pyAutoGuiSignatures()[function].split(' ');
    QJsonArray positional = call.positional;
    if (function == "hotkey" && !positional.isEmpty() && !positional.at(0).isArray())
        positional = QJsonArray{QJsonValue(call.positional)};
    if (positional.size() > parameters.size())
        return badInput("It has too many arguments.");
    QJsonObject bound = call.named;
    for (const auto &[said, meant] : {std::pair("text", "message"), std::pair("key", "keys")}) {
        if (bound.contains(said) && parameters.contains(meant) && !bound.contains(meant))
            bound.insert(meant, bound.take(said));
    }
    for (const QString &name : bound.keys()) {
        const bool isHarmless =
            name == "_pause" || name == "logScreenshot" || (name == "mouseDownUp" && bound[name] == true);
        if (!parameters.contains(name) && !isHarmless)
            return badInput("The argument %1 is not understood.", inQuotes(name));
    }
    for (qsizetype index = 0; index < positional.size(); ++index)
        bound[parameters[index]] = positional[index];
    if (bound.value("presses") == 0 || (function == "click" && bound.value("clicks") == 0))
        return badInput("It presses nothing.");
    for (const auto &[x, y] : {std::pair("x", "y"), std::pair("xOffset", "yOffset")}) {
        if (const QJsonArray pair = bound.value(x).toArray(); pair.size() == 2) {
            bound[x] = pair[0];
            bound[y] = pair[1];
        }
    }
    return bound;
}

QStringList inOurKeyNames(QStringList names)
{
    static const QRegularExpression keypad(R"(\Anum(\d)\z)", QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression print(R"(\A(prntscrn|prtscr)\z)", QRegularExpression::CaseInsensitiveOption);
    return names.replaceInStrings(keypad, "KP_\\1").replaceInStrings(print, "Print");
}

bool isFraction(double value)
{
    return std::abs(value) < 1 && value != 0;
}

class PyAutoGuiReader {
public:
    PyAutoGuiReader(QSize screen, QPoint pointer, PyAutoGuiMemory &memory)
        : m_screen(screen), m_pointer(pointer), m_memory(memory)
    {
    }

    Action action;

    Result<> read(const QString &function, const QJsonObject &arguments)
    {
        const Fields fields(arguments);
        if (function == "screenshot")
            return add(gesture::Screenshot{});
        if (function == "sleep" || function == "wait") {
            GB_LET(const auto duration,
                   fields.seconds("seconds", maxWait, function == "wait" ? std::optional(2.0) : std::nullopt));
            return add(gesture::Wait{duration});
        }
        if (function == "copy") {
            GB_LET(m_memory.clipboard, fields.typedText("text"));
            return {};
        }
        if (function == "terminate") {
            GB_LET(const QString status, fields.text("status"));
            GB_LET(const QString answer, fields.text("answer", ""));
            m_memory.outcome = (status + '\n' + answer).trimmed();
            return {};
        }
        if (function == "write" && !arguments["message"].isArray()) {
            GB_LET(const gesture::Type typed, fields.typedText("message"));
            return add(typed);
        }
        if (QStringList{"write", "press", "hotkey", "keyDown", "keyUp"}.contains(function))
            return readKeys(function, fields);
        return readPointer(function, fields);
    }

private:
    Result<> add(Gesture one)
    {
        if (std::ssize(action.gestures) >= maxGesturesInAction)
            return badInput("The step makes more than %1 gestures.", maxGesturesInAction);
        action.gestures.push_back(std::move(one));
        return {};
    }

    Result<> press(const Chord &chord, int repeat = 1)
    {
        // One short line can paste a long text.
        constexpr qint64 maxPasted = 16'000'000;
        static const QStringList pastes{"ctrl+v", "ctrl+shift+v", "super+v", "shift+Insert"};
        static const QStringList copies{"ctrl+c", "ctrl+shift+c", "super+c", "ctrl+x", "super+x", "ctrl+Insert"};
        const QString name = chordName(m_held + chord);
        if (copies.contains(name))
            m_memory.clipboard.reset();
        if (!pastes.contains(name) || !m_memory.clipboard)
            return add(gesture::Press{chord, repeat});
        const QString &text = m_memory.clipboard->text.raw();
        m_memory.pastedCharacters += text.size() * repeat;
        if (m_memory.pastedCharacters > maxPasted || text.size() * repeat > maxTypedTextLength)
            return badInput("It pastes too much text.");
        if (!m_held.isEmpty())
            GB_TRY(add(gesture::SetKeys{m_held, false}));
        GB_TRY(add(gesture::Type{UntrustedText(text.repeated(repeat))}));
        return m_held.isEmpty() ? Result<>() : add(gesture::SetKeys{m_held, true});
    }

    Result<> readKeys(const QString &function, const Fields &fields)
    {
        const QString parameter = pyAutoGuiSignatures()[function].section(' ', 0, 0);
        const auto single = fields.text(parameter);
        GB_LET(const QStringList names, single ? QStringList{*single} : fields.texts(parameter));
        if (function == "hotkey") {
            GB_LET(const QList<Chord> chords, parseKeyPresses(inOurKeyNames(names), LetterCase::Matters));
            for (const Chord &chord : chords)
                GB_TRY(press(chord));
            return {};
        }
        if (function == "keyDown" || function == "keyUp") {
            GB_LET(const Chord chord, parseChord(inOurKeyNames(names)));
            m_held.removeIf([&chord](Keysym key) { return chord.contains(key); });
            m_held += function == "keyDown" ? chord : Chord();
            return add(gesture::SetKeys{chord, function == "keyDown"});
        }
        if (names.size() > maxGesturesInAction)
            return badInput("The step makes more than %1 gestures.", maxGesturesInAction);
        GB_LET(const int presses, fields.integer("presses", 1, maxKeyRepeats, 1));
        QList<Chord> keys;
        for (const QString &name : names) {
            GB_LET(keys.emplace_back(), parseChord(inOurKeyNames({name})));
        }
        const bool isOneKey = keys.size() == 1;
        for (int round = 0; round < (isOneKey ? 1 : presses); ++round) {
            for (const Chord &key : std::as_const(keys))
                GB_TRY(press(key, isOneKey ? presses : 1));
        }
        return {};
    }

    /// PyAutoGUI rounds down, stops at the screen's edge, and takes a missing coordinate from the pointer. Many data
    /// sets give fractions of the screen instead of pixels.
    Result<QPoint> destination(const Fields &fields) const
    {
        const bool isRelative = fields.has("xOffset") || fields.has("yOffset");
        const QString xName = isRelative ? "xOffset" : "x";
        const QString yName = isRelative ? "yOffset" : "y";
        GB_LET(const double x, fields.number(xName, 0));
        GB_LET(const double y, fields.number(yName, 0));
        const bool isInFractions = isFraction(x) || isFraction(y);
        if (isInFractions && std::max(std::abs(x), std::abs(y)) > 1)
            return badInput("The point (%1, %2) mixes pixels with fractions of the screen.", x, y);
        if (isInFractions && m_screen.isEmpty())
            return badInput("The point (%1, %2) is in fractions of the screen, and no picture tells its size.", x, y);
        const auto place = [&](const QString &name, double given, int present, int size) {
            const double pixels = isInFractions ? std::round(given * size) : std::trunc(given);
            const int origin = isRelative || !fields.isFilled(name) ? present : 0;
            m_memory.wentOffScreen = m_memory.wentOffScreen || origin + pixels < 0 || origin + pixels > size;
            return static_cast<int>(std::clamp(origin + pixels, 0.0, size - 1.0));
        };
        const QSize size = m_screen.isEmpty() ? QSize(8192, 8192) : m_screen;
        return QPoint(place(xName, x, m_pointer.x(), size.width()), place(yName, y, m_pointer.y(), size.height()));
    }

    Result<> readPointer(const QString &function, const Fields &fields)
    {
        const QPoint from = m_pointer;
        GB_LET(m_pointer, destination(fields));
        if (function.startsWith("move"))
            return add(gesture::Move{m_pointer});
        if (function.endsWith("scroll")) {
            GB_LET(const double clicks, fields.number("clicks"));
            const int notches = static_cast<int>(std::clamp<double>(clicks, -maxNotches, maxNotches));
            return add(gesture::Scroll{m_pointer, function == "hscroll" ? QPoint(notches, 0) : QPoint(0, -notches)});
        }

        const QString implied = function == "rightClick" ? "right" : function == "middleClick" ? "middle" : "left";
        GB_LET(const QString name,
               fields.choice("button", {"left", "middle", "right", "primary", "secondary"}, implied));
        const Button button = name == "middle"                      ? Button::Middle
                              : name == "left" || name == "primary" ? Button::Left
                                                                    : Button::Right;
        if (function.endsWith("click", Qt::CaseInsensitive)) {
            const int usual = function == "tripleClick" ? 3 : function == "doubleClick" ? 2 : 1;
            GB_LET(const int count, fields.integer("clicks", 1, 3, usual));
            return add(gesture::Click{m_pointer, button, count});
        }
        if (button != Button::Left)
            return badInput("Only the left button can be held.");
        return function.startsWith("drag") ? add(gesture::Drag{from, {m_pointer}})
                                           : add(gesture::SetButton{m_pointer, function == "mouseDown"});
    }

    QSize m_screen;
    QPoint m_pointer;
    Chord m_held;
    PyAutoGuiMemory &m_memory;
};

QString pyAutoGuiKey(Keysym key)
{
    static const QMap<QString, QString> renamed{
        {"super", "win"}, {"Return", "enter"}, {"KP_Enter", "enter"}, {"Print", "printscreen"}, {"Menu", "apps"}};
    static const QRegularExpression keypad(R"(\AKP_(\d)\z)");
    if (const auto character = characterOf(key); character && key == keysymOf(*character))
        return pythonString(QString::fromUcs4(&*character, 1));
    QString name = chordName({key});
    return pythonString(renamed.value(name, name.replace(keypad, "num\\1").remove("KP_").remove('_').toLower()));
}

struct PyAutoGuiWriter {
    QStringList lines;
    bool isExpressible = true;

    void call(const QString &function, const QStringList &arguments = {})
    {
        lines += formatted("pyautogui.%1(%2)", function, arguments.join(", "));
    }

    static QStringList place(std::optional<QPoint> point)
    {
        return point ? QStringList{formatted("x=%1, y=%2", point->x(), point->y())} : QStringList();
    }

    void setKeys(Chord chord, bool down)
    {
        if (!down)
            std::ranges::reverse(chord);
        for (const Keysym key : std::as_const(chord))
            call(down ? "keyDown" : "keyUp", {pyAutoGuiKey(key)});
    }

    void operator()(const gesture::Screenshot &) { call("screenshot"); }
    void operator()(const gesture::Wait &wait) { lines += formatted("time.sleep(%1)", wait.duration.count() / 1000.0); }
    void operator()(const gesture::Move &move) { call("moveTo", place(move.to)); }
    void operator()(const gesture::SetButton &button) { call(button.down ? "mouseDown" : "mouseUp", place(button.at)); }
    void operator()(const gesture::Type &type) { call("write", {pythonString(type.text.raw())}); }
    void operator()(const gesture::SetKeys &keys) { setKeys(keys.chord, keys.down); }
    void operator()(const auto &) { isExpressible = false; }

    void operator()(const gesture::Click &click)
    {
        isExpressible = isExpressible && click.button <= Button::Right;
        QStringList arguments = place(click.at);
        if (click.count > 1)
            arguments += formatted("clicks=%1", click.count);
        if (click.button != Button::Left)
            arguments += click.button == Button::Right ? "button='right'" : "button='middle'";
        call("click", arguments);
    }

    void operator()(const gesture::Drag &drag)
    {
        if (drag.through.size() == 1) {
            call("moveTo", place(drag.from));
            call("dragTo", place(drag.through.first()) << "duration=0.5");
            return;
        }
        call("mouseDown", place(drag.from));
        for (const QPoint point : drag.through)
            call("moveTo", place(point));
        call("mouseUp");
    }

    void operator()(const gesture::Scroll &scroll)
    {
        if (scroll.notches.x() != 0)
            call("hscroll", QStringList{QString::number(scroll.notches.x())} + place(scroll.at));
        if (scroll.notches.y() != 0 || scroll.notches.x() == 0)
            call("scroll", QStringList{QString::number(-scroll.notches.y())} + place(scroll.at));
    }

    void operator()(const gesture::Press &press)
    {
        QStringList keys;
        std::ranges::transform(press.chord, std::back_inserter(keys), pyAutoGuiKey);
        if (press.hold.count() > 0) {
            setKeys(press.chord, true);
            (*this)(gesture::Wait{press.hold});
            setKeys(press.chord, false);
        } else if (keys.size() == 1) {
            call("press", press.repeat == 1 ? keys : keys << formatted("presses=%1", press.repeat));
        } else {
            for (int round = 0; round < press.repeat; ++round)
                call("hotkey", keys);
        }
    }
};

} // namespace

Result<Action> readPyAutoGui(const std::vector<PythonCall> &untrusted, QSize screen, QPoint pointer,
                             PyAutoGuiMemory *memory)
{
    PyAutoGuiMemory forgotten;
    PyAutoGuiReader reader(screen, pointer, memory ? *memory : forgotten);
    for (const PythonCall &call : untrusted) {
        GB_LET(const QString function, pyAutoGuiFunction(call.function));
        const auto arguments = bindArguments(function, call);
        if (const auto read = arguments ? reader.read(function, *arguments) : Failure(arguments.error()); !read)
            return within(call.function, read.error());
    }
    return reader.action;
}

std::optional<QString> writePyAutoGui(const Action &action)
{
    PyAutoGuiWriter writer;
    const auto write = [&writer](const auto &one) {
        Chord held;
        if constexpr (requires { one.held; })
            held = one.held;
        writer.setKeys(held, true);
        writer(one);
        writer.setKeys(held, false);
    };
    for (const Gesture &one : action.gestures)
        std::visit(write, one);
    return writer.isExpressible ? std::optional(writer.lines.join('\n')) : std::nullopt;
}

} // namespace glovebox
