#pragma once

#include <QString>

#include <sys/types.h>

namespace glovebox {

/// The number itself, if the account has no name.
QString accountName(uid_t user);

} // namespace glovebox
