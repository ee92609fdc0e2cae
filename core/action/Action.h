#pragma once

#include "action/Keys.h"

#include <QJsonObject>
#include <QMap>
#include <QPoint>
#include <QRect>

#include <chrono>
#include <optional>
#include <variant>
#include <vector>

namespace glovebox {

/// With X's numbers.
enum class Button { Left = 1, Middle = 2, Right = 3, Back = 8, Forward = 9 };

/// As the log names them.
const QMap<QString, Button> &buttonsByName();

/// The smallest things that an agent can do. Points are in the screen's pixels, and a missing one means "where the
/// pointer is". `held` keys are down for the gesture's length.
namespace gesture {

struct Screenshot {};
struct Zoom {
    QRect region;
};
struct FindPointer {};
/// The screen as text.
struct ReadScreen {
    UntrustedText query;
    int maxLength = 0;
    bool fromPixels = false;
};
struct Wait {
    std::chrono::milliseconds duration;
};
struct Move {
    QPoint to;
    Chord held;
};
struct Click {
    std::optional<QPoint> at;
    Button button = Button::Left;
    int count = 1;
    Chord held;
};
/// The left button goes down or up, and stays so.
struct SetButton {
    std::optional<QPoint> at;
    bool down = false;
};
struct Drag {
    std::optional<QPoint> from;
    QList<QPoint> through;
    Chord held;
};
struct Scroll {
    std::optional<QPoint> at;
    /// Positive is right and down.
    QPoint notches;
    Chord held;
};
/// Printable characters, tabs and "\n" alone.
struct Type {
    UntrustedText text;
};
struct Press {
    Chord chord;
    int repeat = 1;
    std::chrono::milliseconds hold{0};
};
/// The keys go down or up, and stay so.
struct SetKeys {
    Chord chord;
    bool down = false;
};
/// Starts the browser if need be, and gives it the keyboard.
struct FocusBrowser {};
struct Shell {
    UntrustedText command;
    std::chrono::milliseconds timeout;
};
struct RestartShell {};
/// `request` has been checked, and is in the form that the guest's helper takes.
struct Edit {
    QJsonObject request;
};
struct RunCode {
    QJsonObject request;
    QByteArray module;
};
/// Text to or from the guest's clipboard, or with a path, a file. With content, it goes in.
struct Carry {
    std::optional<UntrustedText> path;
    std::optional<QByteArray> content;
};
/// A browser agent's command, which its connection performs. If it types or uploads, other gestures say what.
struct Cdp {
    QString method;
    /// As in Description, such as navigate or script. Empty where the other gestures tell.
    QString type;
    /// Safe to show.
    QString phrase;
    /// The address, the script, or the label that a click meets.
    UntrustedText text;
    /// The host of the page that a click is on, if it is known.
    QString site;
};
/// The agent's own word on its task, a message of its model, or the outcome.
struct Claim {
    QString subject;
    UntrustedText text;
    UntrustedText model;
    /// Numbers, as the log's `claim` has them.
    QJsonObject usage;
};

} // namespace gesture

using Gesture =
    std::variant<gesture::Screenshot, gesture::Zoom, gesture::FindPointer, gesture::ReadScreen, gesture::Wait,
                 gesture::Move, gesture::Click, gesture::SetButton, gesture::Drag, gesture::Scroll, gesture::Type,
                 gesture::Press, gesture::SetKeys, gesture::FocusBrowser, gesture::Shell, gesture::RestartShell,
                 gesture::Edit, gesture::RunCode, gesture::Carry, gesture::Cdp, gesture::Claim>;

template <typename... Handlers>
struct Overloaded : Handlers... {
    using Handlers::operator()...;
};

/// One action of any dialect. Its gestures are judged, approved and recorded as one.
struct Action {
    std::vector<Gesture> gestures;
    /// A number from read_screen. Until aimedAt() has replaced it, the first gesture's point means nothing.
    std::optional<int> reference;

    /// The name by which a policy offers the tool: computer, bash, editor, run_code, clipboard, files or cdp.
    /// Empty for a claim.
    QString tool() const;
    /// Whether it sends keys or pointer events to the desktop.
    bool givesInput() const;
    /// Whether it changes nothing in the guest.
    bool isPassive() const;
};

template <typename... Gestures>
Action actionOf(Gestures... gestures)
{
    return {{Gesture(std::move(gestures))...}};
}

} // namespace glovebox
