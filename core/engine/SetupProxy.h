#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <QObject>

#include <memory>

namespace glovebox {

/// The way out for a template's setup.sh: an HTTP proxy on a Unix socket, which leads to public addresses only.
/// It serves for as long as the result lives.
Result<std::shared_ptr<QObject>> openSetupProxy(const Home &home, const QString &socketPath);

} // namespace glovebox
