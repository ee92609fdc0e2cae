#pragma once

#include "policy/Settings.h"

namespace glovebox {

/// One TOML file that extends nothing and reads back as the same settings.
QString writePolicy(const PolicySettings &settings);

/// Every [[rule]] of that name.
QString writeRulesNamed(const PolicySettings &settings, const QString &name);

/// A blank line, then one [[grant]].
QString grantTable(const PolicyGrant &grant);

QString tomlText(const QString &text);
QString tomlList(const QStringList &texts);

} // namespace glovebox
