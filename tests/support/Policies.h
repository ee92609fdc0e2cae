#pragma once

#include "base/Files.h"
#include "policy/Policy.h"

namespace glovebox::test {

/// A policy that does not parse ends the test program.
inline std::shared_ptr<const Policy> policyFrom(const QString &toml)
{
    const auto policy = Policy::parse(PolicySource::fromText("test.toml", toml.toUtf8()));
    if (!policy)
        qFatal("%s", qPrintable(policy.error().message));
    return *policy;
}

/// From tests/unit/policies.
inline std::shared_ptr<const Policy> samplePolicy(const QString &name)
{
    return policyFrom(readFile(GLOVEBOX_SOURCE_DIR "/tests/unit/policies/" + name + ".toml", MiB).value());
}

} // namespace glovebox::test
