#pragma once

#include <QString>

namespace glovebox {

QString productVersion();

} // namespace glovebox
