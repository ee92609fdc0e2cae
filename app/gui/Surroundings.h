#pragma once

#include "base/Home.h"

class QSettings;

namespace glovebox {

class EngineLink;

/// What the window's views reach outside themselves.
struct Surroundings {
    EngineLink &engine;
    QSettings &settings;
    Home home;
    /// The `glovebox` command, which runs the demo and reads logs.
    QString program;
};

} // namespace glovebox
