#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <QByteArrayList>

#include <functional>

namespace glovebox {

/// Drops root's rights for good, in favour of the service account. That is made if need be, with the subordinate ids
/// that building images takes, and is given the home's folder. Returns the home as the account reaches it.
/// Call it before any thread starts.
Result<Home> enterServiceAccount(const Home &home);

/// Does `work` in a child that has entered the account, so that nothing in the account's folder can mislead root.
/// The child prints its own error. Call it before any thread starts.
Result<> doAsServiceAccount(const std::function<Result<>(const Home &)> &work);

/// Runs one of the system's programs with this process's streams, and waits. It needs no event loop.
Result<> runAdministration(const QString &program, QByteArrayList arguments);

} // namespace glovebox
