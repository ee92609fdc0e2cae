#include "base/Version.h"

namespace glovebox {

QString productVersion()
{
    return GLOVEBOX_VERSION;
}

} // namespace glovebox
