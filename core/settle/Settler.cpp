#include "settle/Settler.h"

namespace glovebox {

namespace {

/// Half of the minute after which most clients give up on a call.
constexpr Milliseconds maxSettleTime = 30s;
// These three count from the last sign of a request or of a program's start.
constexpr Milliseconds maxBusyTime = 10s;
constexpr Milliseconds maxBusyTimeIfRestless = 2s;
constexpr Milliseconds maxAnimationTime = 3s;
/// A screen that stands still for this long is not an animation.
constexpr Milliseconds animationGap = 500ms;
constexpr Milliseconds maxSettleForLookTime = 1s;

} // namespace

std::shared_ptr<void> Settler::beginInput()
{
    m_inputAt = uptime();
    m_loads->beginInput();
    return {nullptr, [loads = m_loads](void *) { loads->endInput(); }};
}

Task<Result<Settler::Rest>> Settler::afterInput(CancelToken cancel, int slowness)
{
    const Milliseconds start = uptime();
    Milliseconds lastSign = start;
    Milliseconds lastStillness = start;
    Guest guest = Guest::Idle;
    const auto isOver = [&] { return cancel.isCancelled() || uptime() - start >= slowness * maxSettleTime; };
    while (true) {
        while (m_loads->state() == LoadTracker::State::Loading && !isOver()) {
            co_await sleepFor(5ms, cancel);
            lastSign = uptime();
        }
        const qint64 loadsBefore = m_loads->version();
        if (const Guest said = co_await askGuest(cancel); !cancel.isCancelled())
            guest = said;
        GB_CO_LET(const QImage frame, co_await m_screen->freshFrame());
        const Milliseconds now = uptime();
        const Milliseconds stillFor = m_screen->stillFor(start);
        const bool hasLoaded = m_loads->version() != loadsBefore || m_loads->state() == LoadTracker::State::Loading;
        if (hasLoaded || guest == Guest::Starting)
            lastSign = now;
        if (stillFor >= animationGap)
            lastStillness = now;

        const bool isAtRest = !hasLoaded && !cancel.isCancelled() &&
                              (guest == Guest::Asleep || (guest == Guest::Idle && stillFor >= Screen::quietPeriod));
        if (isAtRest || isOver() || now - lastSign >= (m_isRestless ? maxBusyTimeIfRestless : slowness * maxBusyTime) ||
            now - std::max(lastSign, lastStillness) >= maxAnimationTime) {
            m_isRestless = guest >= Guest::Busy;
            const QString remark = remarkOn(guest);
            co_return Rest{frame, isAtRest && remark.isEmpty(), remark};
        }
    }
}

Task<Result<Settler::Rest>> Settler::beforeLook()
{
    constexpr Milliseconds maxStartTime = 2min;
    const bool mayBeAtWork = m_isRestless && uptime() - m_inputAt < maxStartTime;
    const Guest guest = mayBeAtWork ? co_await askGuest({}) : Guest::Idle;
    if (mayBeAtWork)
        m_isRestless = guest >= Guest::Busy;
    GB_CO_LET(const SettledFrame frame, co_await m_screen->settledFrame(maxSettleForLookTime));
    const QString remark = remarkOn(guest);
    co_return Rest{frame.image, frame.settled && remark.isEmpty(), remark};
}

Task<Settler::Guest> Settler::askGuest(CancelToken cancel)
{
    if (m_helper->isSilent())
        co_return Guest::Idle;
    const RpcOptions options{.timeout = 10s, .cancel = cancel};
    // An imported disk's helper is not root, and cannot tell one program's work from another's.
    if (m_helper->isOptional()) {
        const bool isWorthWaiting = uptime() - m_inputAt < maxBusyTimeIfRestless;
        if (isWorthWaiting)
            std::ignore =
                co_await m_helper->call("idle", {{"timeoutMs", qint64(maxBusyTimeIfRestless.count())}}, options);
        co_return Guest::Idle;
    }
    const QJsonObject question{{"inputAgeMs", qint64((uptime() - m_inputAt).count())},
                               {"horizonMs", qint64(Screen::quietPeriod.count())}};
    const auto answer = co_await m_helper->call("rest", question, options);
    static const QHash<QString, Guest> states{
        {"asleep", Guest::Asleep}, {"busy", Guest::Busy}, {"starting", Guest::Starting}};
    co_return answer ? states.value(answer->json["state"].toString(), Guest::Idle) : Guest::Idle;
}

QString Settler::remarkOn(Guest guest) const
{
    if (m_loads->state() != LoadTracker::State::Quiet)
        return "[Glovebox] Still loading: a request has not been answered yet.";
    if (guest == Guest::Starting)
        return "[Glovebox] Still loading: a program is starting.";
    return guest == Guest::Busy ? "[Glovebox] Still loading: the program is busy." : QString();
}

} // namespace glovebox
