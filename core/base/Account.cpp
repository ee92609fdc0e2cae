#include "base/Account.h"

#include <array>

#include <pwd.h>

namespace glovebox {

QString accountName(uid_t user)
{
    passwd entry{};
    passwd *found = nullptr;
    std::array<char, 4096> storage{};
    getpwuid_r(user, &entry, storage.data(), storage.size(), &found);
    return found ? QString::fromLocal8Bit(found->pw_name) : QString::number(user);
}

} // namespace glovebox
