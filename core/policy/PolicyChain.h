#pragma once

#include "base/Units.h"
#include "policy/PolicySource.h"

namespace glovebox {

inline constexpr qsizetype maxPolicyChainLength = 16;
inline constexpr qint64 largestPolicyFile = MiB;

/// `asWritten` is how the user named it, which may have meant a built-in policy.
Result<QByteArray> readPolicyFile(const QString &path, const QString &asWritten);

/// Fails for a pipe or a device, where reading could wait for ever.
Result<> checkIsNoStream(const QString &path);

/// `first`, which need not be on disk, and the files that it extends.
Result<PolicySource> withExtendedFiles(const PolicyFile &first);

} // namespace glovebox
