#pragma once

#include "base/Clock.h"
#include "base/Result.h"

#include <optional>

namespace glovebox {

/// When input for one of its locators fails, Playwright tries again until its time is up, and never shows why. A person
/// who refused a click would be asked again and again. It does give up if looking for the element throws, so the search
/// that begins the retry gets the refusal too.
class RetryGuard {
public:
    /// For each script of a client's own. Fails if it begins such a retry.
    Result<> admit(const QString &script);
    /// For each command of the Input domain that is an action.
    void noteInput(const QString &method, const Result<> &submitted);

private:
    bool m_isForLocator = false;
    std::optional<Error> m_refusal;
    /// An uptime.
    std::chrono::milliseconds m_refusedAt{0};
};

} // namespace glovebox
