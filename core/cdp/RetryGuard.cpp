#include "cdp/RetryGuard.h"

#include <QRegularExpression>

namespace glovebox {

Result<> RetryGuard::admit(const QString &script)
{
    constexpr qsizetype lengthOfStart = 1000;
    constexpr std::chrono::seconds retriesWithin(30);
    static const QRegularExpression preparesInput(R"(injected\d*\.(setupHitTargetInterceptor|fill|focusNode)\()");
    static const QRegularExpression searches(R"(injected\d*\.querySelectorAll\()");
    const QString start = script.left(lengthOfStart);
    m_isForLocator = m_isForLocator || start.contains(preparesInput);
    if (!start.contains(searches))
        return {};
    m_isForLocator = false;
    const std::optional<Error> refusal = std::exchange(m_refusal, {});
    return refusal && uptime() - m_refusedAt < retriesWithin ? Failure(*refusal) : Result<>();
}

void RetryGuard::noteInput(const QString &method, const Result<> &submitted)
{
    m_refusal = m_isForLocator && !submitted ? std::optional(submitted.error()) : std::nullopt;
    m_refusedAt = uptime();
    // One locator may type many keys.
    m_isForLocator = m_isForLocator && method == "Input.dispatchKeyEvent";
}

} // namespace glovebox
