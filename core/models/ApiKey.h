#pragma once

#include "base/Async.h"
#include "base/Result.h"
#include "models/Model.h"

namespace glovebox {

bool isKeyVariable(const QString &name);

/// From the model's variable, else from the keyring. Empty for a server that may need none; else NotFound.
Task<Result<QByteArray>> findApiKey(Model model);

/// Keeps it in the keyring, for the model's vendor or its own server.
Task<Result<>> storeApiKey(Model model, QString key);

/// Takes every key out of this process's environment, and out of what /proc shows of it.
void forgetApiKeys();

} // namespace glovebox
