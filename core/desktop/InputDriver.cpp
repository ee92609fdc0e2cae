#include "desktop/InputDriver.h"

#include "action/UsKeyboard.h"
#include "base/Decoding.h"

#include <xkbcommon/xkbcommon-keysyms.h>

#include <algorithm>

namespace glovebox {

namespace {

QString qemuButtonName(Button button)
{
    return button == Button::Back ? "side" : button == Button::Forward ? "extra" : buttonsByName().key(button);
}

/// A key that goes down: its code on the keyboard, or failing that its keysym for the helper.
struct Stroke {
    int code = 0;
    Keysym key = 0;
    bool operator==(const Stroke &) const = default;
};

bool variesWithLayout(Keysym key)
{
    return key > XKB_KEY_space && key <= XKB_KEY_asciitilde;
}

std::optional<PhysicalKey> keyOnAnyLayout(Keysym key)
{
    // Most layouts make the right Alt a key that selects further characters.
    return variesWithLayout(key) ? std::nullopt : physicalKeyFor(key == XKB_KEY_Alt_R ? XKB_KEY_Alt_L : key);
}

QList<Stroke> strokesOf(const Chord &chord, bool hasUsLayout)
{
    QList<Stroke> strokes;
    const auto add = [&strokes](Stroke stroke) {
        if (!strokes.contains(stroke))
            strokes += stroke;
    };
    for (const Keysym key : chord) {
        const auto physical = hasUsLayout ? physicalKeyFor(key) : keyOnAnyLayout(key);
        if (physical && physical->needsShift)
            add({.code = leftShiftCode});
        add(physical ? Stroke{.code = physical->code} : Stroke{.key = key});
    }
    return strokes;
}

bool isOnKeyboard(char32_t character)
{
    return character <= U'~';
}

} // namespace

InputDriver::InputDriver(InputPort::Sender send, GuestHelper *helper, QSize screen)
    : m_port(std::move(send), helper),
      m_helper(helper),
      m_screen(screen),
      m_state{.pointer = {screen.width() / 2, screen.height() / 2}}
{
}

Task<> InputDriver::begin(QSize screen, CancelToken cancel)
{
    m_screen = screen;
    m_cancel = std::move(cancel);
    return m_port.begin();
}

Task<Result<>> InputDriver::perform(const gesture::Move &move)
{
    return whileHolding(move.held, [this, move] { return moveTo(move.to); });
}

Task<Result<>> InputDriver::perform(const gesture::Click &click)
{
    return whileHolding(click.held, [this, click] { return clickAt(click); });
}

Task<Result<>> InputDriver::perform(gesture::SetButton button)
{
    if (button.down || button.at)
        GB_CO_TRY(co_await moveTo(button.at));
    co_return co_await setLeftButton(button.down);
}

Task<Result<>> InputDriver::perform(const gesture::Drag &drag)
{
    return whileHolding(drag.held, [this, drag] { return dragAlong(drag); });
}

Task<Result<>> InputDriver::perform(const gesture::Scroll &scroll)
{
    return whileHolding(scroll.held, [this, scroll] { return turnWheel(scroll); });
}

Task<Result<>> InputDriver::perform(gesture::Type type)
{
    // Held keys would turn the text into something else than the rules saw.
    const Chord held = m_state.heldKeys;
    GB_CO_TRY(co_await holdExactly({}));
    const std::u32string text = type.text.raw().toStdU32String();
    // The keyboard takes a dozen characters at a time. The helper takes any number, but each change between the two
    // makes the guest's programs load their key tables again.
    constexpr size_t maxOnKeyboardLength = 128;
    const bool isLong = text.size() > maxOnKeyboardLength && m_port.isConfirmed();
    for (m_typed = 0; m_typed < text.size();) {
        const auto rest = std::u32string_view(text).substr(m_typed);
        Result<> step = checkNotCancelled();
        const auto beyondKeyboard = std::u32string_view(rest.begin(), std::ranges::find_if(rest, isOnKeyboard));
        const auto forHelper = isLong || !m_state.hasUsLayout ? rest : beyondKeyboard;
        if (step)
            step = co_await (forHelper.empty() ? typeOnKeyboard(rest) : typeThroughHelper(forHelper));
        if (!step) {
            co_return failure(step.error().kind, "%1 Only the first %2 of %3 characters were delivered.",
                              step.error().message, m_typed, text.size());
        }
    }
    co_return co_await holdExactly(held);
}

Task<Result<>> InputDriver::perform(gesture::Press press)
{
    // A key that is held already has to come up before it can be pressed.
    Chord rest = m_state.heldKeys;
    rest.removeIf([&press](Keysym key) { return !isModifier(key) && press.chord.contains(key); });
    GB_CO_TRY(co_await holdExactly(rest));
    if (press.hold > 0ms)
        co_return co_await holdWithRepeat(press.chord, press.hold);
    for (int done = 0; done < press.repeat; ++done) {
        Result<> step = checkNotCancelled();
        if (step)
            step = co_await whileHolding(press.chord, {});
        if (!step && press.repeat > 1)
            co_return failure(step.error().kind, "%1 Only %2 of %3 presses were delivered.", step.error().message, done,
                              press.repeat);
        GB_CO_TRY(step);
    }
    co_return {};
}

Task<Result<>> InputDriver::perform(gesture::SetKeys keys)
{
    constexpr qsizetype maxHeldKeys = 8;
    Chord wanted = m_state.heldKeys;
    wanted.removeIf([&keys](Keysym key) { return keys.chord.contains(key); });
    if (keys.down)
        wanted += keys.chord;
    if (wanted.size() > maxHeldKeys)
        co_return badInput("At most %1 keys can be held at once.", maxHeldKeys);
    co_return co_await holdExactly(wanted);
}

Task<> InputDriver::releaseAll()
{
    if (!isHolding())
        co_return;
    co_await m_port.begin();
    std::ignore = co_await setLeftButton(false);
    std::ignore = co_await holdExactly({});
}

Task<Result<>> InputDriver::holdExactly(Chord keys)
{
    const QList<Stroke> before = strokesOf(m_state.heldKeys, m_state.hasUsLayout);
    const QList<Stroke> after = strokesOf(keys, m_state.hasUsLayout);
    QList<std::pair<Stroke, bool>> changes;
    for (const Stroke &stroke : before) {
        if (!after.contains(stroke))
            changes.prepend({stroke, false});
    }
    for (const Stroke &stroke : after) {
        if (!before.contains(stroke))
            changes.append({stroke, true});
    }
    m_state.heldKeys = keys;
    // After a failure nothing more goes down, but everything still comes up.
    Result<> result;
    for (const auto &[stroke, down] : std::as_const(changes)) {
        if (down && !result)
            break;
        Result<> step;
        if (stroke.code != 0) {
            InputEvents events;
            events.key(stroke.code, down);
            step = co_await m_port.post(events);
        } else if (step = co_await m_port.confirm(); step || !down) {
            QJsonObject params{{"keysym", qint64(stroke.key)}, {"down", down}};
            if (variesWithLayout(stroke.key))
                params["shifted"] = qint64(shifted(stroke.key));
            step = (co_await askHelper("input.key", params)).map([](auto &&) {});
        }
        if (result)
            result = step;
    }
    if (!result || changes.isEmpty())
        co_return result;
    co_return co_await m_port.confirm();
}

Task<Result<>> InputDriver::whileHolding(Chord keys, Work work)
{
    const Chord before = m_state.heldKeys;
    Result<> result = co_await holdExactly(before + keys);
    if (result && work)
        result = co_await work();
    const Result<> released = co_await holdExactly(before);
    co_return result ? released : result;
}

Task<Result<>> InputDriver::moveTo(std::optional<QPoint> point)
{
    const QPoint to = point.value_or(m_state.pointer);
    if (!QRect({}, m_screen).contains(to))
        co_return badInput("The screen's size has changed, and the point is off it. Take a new screenshot.");
    InputEvents events;
    m_moveParity = !m_moveParity;
    events.move(to, m_screen, m_moveParity);
    GB_CO_TRY(co_await m_port.post(events));
    m_state.pointer = to;
    co_await m_port.awaitPointer(to);
    co_return {};
}

Task<Result<>> InputDriver::setLeftButton(bool down)
{
    if (std::exchange(m_state.buttonHeld, down) == down)
        co_return {};
    InputEvents events;
    events.button("left", down);
    GB_CO_TRY(co_await m_port.post(events));
    co_return co_await m_port.confirm();
}

Task<Result<>> InputDriver::tapButton(QString name, int times)
{
    // In one batch, so that a busy host cannot stretch a double click into two clicks.
    InputEvents events;
    for (int tap = 0; tap < times; ++tap) {
        events.button(name, true);
        events.button(name, false);
    }
    GB_CO_TRY(co_await m_port.post(events));
    co_return co_await m_port.confirm();
}

Task<Result<>> InputDriver::clickAt(gesture::Click click)
{
    if (click.button == Button::Left)
        GB_CO_TRY(co_await setLeftButton(false));
    GB_CO_TRY(co_await moveTo(click.at));
    co_return co_await tapButton(qemuButtonName(click.button), click.count);
}

Task<Result<>> InputDriver::dragAlong(gesture::Drag drag)
{
    // Toolkits start a drag only after some motion with the button down, and follow it only if given time.
    constexpr int leastSteps = 6;
    constexpr Milliseconds stepTime = 10ms;
    const int steps = std::max(1, leastSteps / static_cast<int>(drag.through.size()));
    GB_CO_TRY(co_await setLeftButton(false));
    GB_CO_TRY(co_await moveTo(drag.from));
    GB_CO_TRY(co_await setLeftButton(true));
    for (const QPoint to : std::as_const(drag.through)) {
        const QPoint from = m_state.pointer;
        for (int step = 1; step <= steps; ++step) {
            GB_CO_TRY(checkNotCancelled());
            GB_CO_TRY(co_await moveTo(from + (to - from) * step / steps));
            co_await sleepFor(stepTime);
        }
    }
    co_return co_await setLeftButton(false);
}

Task<Result<>> InputDriver::turnWheel(gesture::Scroll scroll)
{
    constexpr int wheelLeft = 6;
    constexpr int wheelRight = 7;
    GB_CO_TRY(co_await moveTo(scroll.at));
    // One at a time: the guest would add up the notches of a batch into one long turn.
    for (int notch = 0; notch < std::abs(scroll.notches.y()); ++notch) {
        GB_CO_TRY(checkNotCancelled());
        GB_CO_TRY(co_await tapButton(scroll.notches.y() < 0 ? "wheel-up" : "wheel-down", 1));
    }
    for (int notch = 0; notch < std::abs(scroll.notches.x()); ++notch) {
        GB_CO_TRY(checkNotCancelled());
        for (const bool down : {true, false})
            GB_CO_TRY(co_await askHelper(
                "input.button", {{"button", scroll.notches.x() < 0 ? wheelLeft : wheelRight}, {"down", down}}));
    }
    co_return {};
}

Task<Result<>> InputDriver::holdWithRepeat(Chord keys, Milliseconds duration)
{
    // Autorepeat is otherwise off: on a busy host, a late release would repeat a typed character.
    std::ignore = co_await askHelper("input.repeat", {{"on", true}});
    const Result<> result = co_await whileHolding(keys, [&] { return pause(duration); });
    std::ignore = co_await askHelper("input.repeat", {{"on", false}});
    co_return result;
}

Task<Result<>> InputDriver::pause(Milliseconds duration)
{
    co_await sleepFor(duration, m_cancel);
    co_return checkNotCancelled();
}

Task<Result<>> InputDriver::typeOnKeyboard(std::u32string_view text)
{
    constexpr int maxTransitionsPerCharacter = 4;
    InputEvents events;
    QList<int> pressedAt;
    for (const char32_t character : text) {
        if (!isOnKeyboard(character) || events.transitions() + maxTransitionsPerCharacter > InputPort::largestBatch)
            break;
        const PhysicalKey key = physicalKeyFor(keysymOf(character)).value();
        const bool shift = key.needsShift != (m_port.isCapsLockOn() && QChar::isLetter(character));
        if (shift)
            events.key(leftShiftCode, true);
        events.key(key.code, true);
        pressedAt += events.transitions();
        events.key(key.code, false);
        if (shift)
            events.key(leftShiftCode, false);
    }
    Result<> result = co_await m_port.post(events);
    if (result)
        result = co_await m_port.confirm();
    const int arrived = events.transitions() - (result ? 0 : m_port.missing());
    m_typed += std::ranges::count_if(pressedAt, [arrived](int transition) { return transition <= arrived; });
    co_return result;
}

Task<Result<>> InputDriver::typeThroughHelper(std::u32string_view text)
{
    constexpr size_t maxRunLength = 200;
    const std::u32string run(text.substr(0, maxRunLength));
    const qint64 length = std::ssize(run);
    GB_CO_LET(const Message answer, co_await askHelper("input.type", {{"text", textOfCodePoints(run)}}));
    const qint64 delivered = std::clamp<qint64>(answer.json["delivered"].toInteger(), 0, length);
    m_typed += delivered;
    if (delivered < length)
        co_return failure("The guest could not type the text: %1.", inQuotes(answer.json["problem"].toString()));
    co_return {};
}

Task<Result<Message>> InputDriver::askHelper(QString method, QJsonObject params)
{
    return m_helper->call(std::move(method), std::move(params), {.timeout = m_helper->isSilent() ? 5s : 120s});
}

Result<> InputDriver::checkNotCancelled() const
{
    if (m_cancel.isCancelled())
        return failure(ErrorKind::Cancelled, "Cancelled.");
    return {};
}

} // namespace glovebox
