#pragma once

#include <QStringList>

namespace glovebox {

/// The commands for one job, under its heading in `glovebox --help`.
struct HelpGroup {
    QString heading;
    QStringList commands;
};

/// The first steps first. A command that none of them names is listed under the last.
const QList<HelpGroup> &helpGroups();

} // namespace glovebox
