#pragma once

#include "base/Result.h"

#include <QJsonArray>
#include <QJsonObject>

#include <vector>

namespace glovebox {

struct PythonCall {
    /// With its dots, as in "pyautogui.click".
    QString function;
    /// Tuples are lists and None is null. A name that holds no literal is {"name": "..."}.
    QJsonArray positional;
    QJsonObject named;
};

/// Reads Python that is nothing but imports, comments, assignments of literals, and calls whose arguments are
/// literals or names. Nothing is evaluated; anything else fails with its line.
Result<std::vector<PythonCall>> readPythonCalls(const QString &untrusted);

/// A literal on one line, in ASCII.
QString pythonString(const QString &text);

} // namespace glovebox
