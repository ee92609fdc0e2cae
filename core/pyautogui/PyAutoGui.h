#pragma once

#include "action/Action.h"
#include "pyautogui/PythonCalls.h"

namespace glovebox {

/// What a step leaves behind, besides its gestures.
struct PyAutoGuiMemory {
    /// What `pyperclip.copy` put on the clipboard. To paste it is to type it.
    std::optional<gesture::Type> clipboard;
    qint64 pastedCharacters = 0;
    /// A point was moved to the screen's edge.
    bool wentOffScreen = false;
    /// From `computer.terminate`.
    QString outcome;
};

/// What PyAutoGUI would do for these calls, on a screen of this size (empty if not known) with the pointer at
/// `pointer`. It may have no gestures. Fails at the first call that is not understood.
Result<Action> readPyAutoGui(const std::vector<PythonCall> &untrusted, QSize screen, QPoint pointer,
                             PyAutoGuiMemory *memory = nullptr);

/// A line of Python for each call. Nothing if PyAutoGUI cannot do one of the gestures.
std::optional<QString> writePyAutoGui(const Action &action);

} // namespace glovebox
