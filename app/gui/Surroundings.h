#pragma once

#include <QString>

class QSettings;

namespace glovebox {

class EngineLink;

/// What the window's views reach outside themselves.
struct Surroundings {
    EngineLink &engine;
    QSettings &settings;
    /// The `glovebox` command, which runs the demo and reads logs.
    QString program;
};

} // namespace glovebox
