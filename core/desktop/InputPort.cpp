#include "desktop/InputPort.h"

#include "base/Clock.h"

#include <algorithm>

namespace glovebox {

Task<> InputPort::begin()
{
    m_inFlight = 0;
    m_confirmed = !m_helper->isOptional();
    if (const auto state = co_await sync(0, 0ms))
        m_arrived = std::clamp<qint64>(state->value("events").toInteger(), 0, qint64(1) << 52);
}

Task<Result<>> InputPort::post(InputEvents events)
{
    m_missing = events.transitions();
    if (m_helper->isOptional())
        co_return co_await postPaced(events);
    GB_CO_TRY(co_await m_send(events));
    m_inFlight += events.transitions();
    co_return {};
}

// The queues of a PS/2 keyboard and a USB tablet hold 16, and the tablet merges a press with a release in one batch.
Task<Result<>> InputPort::postPaced(InputEvents events)
{
    constexpr Milliseconds pace = 15ms;
    m_confirmed = false;
    for (const InputEvents &step : events.steps()) {
        GB_CO_TRY(co_await m_send(step));
        m_missing -= step.transitions();
        co_await sleepFor(step.transitions() * pace);
    }
    co_return {};
}

Task<Result<>> InputPort::confirm()
{
    constexpr Milliseconds timeout = 20s;
    constexpr Milliseconds blindPace = 8ms;
    const int sent = std::exchange(m_inFlight, 0);
    const qint64 expected = m_arrived + sent;
    const auto state = co_await sync(expected, timeout);
    if (!state) {
        co_await sleepFor(sent * blindPace);
        co_return {};
    }
    m_arrived = std::clamp(state->value("events").toInteger(), m_arrived, expected);
    m_missing = static_cast<int>(expected - m_arrived);
    if (m_missing > 0)
        co_return failure("The guest stopped taking input.");
    co_return {};
}

Task<> InputPort::awaitPointer(QPoint at)
{
    const Milliseconds deadline = uptime() + 500ms;
    for (bool arrived = false; !arrived && uptime() < deadline;) {
        const auto state = co_await sync(0, 0ms);
        arrived = !state || QPoint(state->value("x").toInt(), state->value("y").toInt()) == at;
        if (!state || !arrived)
            co_await sleepFor(state ? 2ms : 20ms);
    }
}

Task<std::optional<QJsonObject>> InputPort::sync(qint64 events, Milliseconds timeout)
{
    if (!m_confirmed)
        co_return std::nullopt;
    const Milliseconds grace = m_helper->isSilent() ? 250ms : 10s;
    const auto answer = co_await m_helper->call(
        "input.sync", {{"events", events}, {"timeoutMs", qint64(timeout.count())}}, {.timeout = timeout + grace});
    m_confirmed = answer.has_value();
    if (!answer)
        co_return std::nullopt;
    m_capsLock = answer->json["capsLock"].toBool();
    co_return answer->json;
}

} // namespace glovebox
