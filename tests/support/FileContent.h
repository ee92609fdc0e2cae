#pragma once

#include "base/Files.h"
#include "base/Units.h"

namespace glovebox::test {

inline QByteArray contentOf(const QString &path)
{
    return readFile(path, 64 * MiB).value();
}

} // namespace glovebox::test
