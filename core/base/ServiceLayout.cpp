#include "base/ServiceLayout.h"

#include <sys/stat.h>

namespace glovebox {

std::optional<uid_t> operatorOfService()
{
    struct stat state{};
    if (lstat(operatorFolder, &state) != 0 || !S_ISDIR(state.st_mode) || state.st_uid == 0)
        return std::nullopt;
    return state.st_uid;
}

} // namespace glovebox
