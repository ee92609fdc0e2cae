#pragma once

#include "policy/Settings.h"

namespace glovebox {

/// One TOML file that extends nothing and reads back as the same settings.
QString writePolicy(const PolicySettings &settings);

QString tomlText(const QString &text);
QString tomlList(const QStringList &texts);

} // namespace glovebox
