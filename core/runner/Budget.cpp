#include "runner/Budget.h"

#include "base/Units.h"

namespace glovebox {

TaskLimits TaskLimits::fromJson(const QJsonObject &json)
{
    const TaskLimits usual;
    return {json["max_steps"].toInt(usual.steps), Milliseconds(json["max_ms"].toInteger(usual.time.count())),
            json["max_cost"].toDouble(usual.dollars)};
}

void Spending::add(const TokenCounts &more, const std::optional<Price> &price)
{
    tokens = {tokens.input + more.input, tokens.cacheRead + more.cacheRead, tokens.cacheWrite + more.cacheWrite,
              tokens.output + more.output};
    if (price)
        dollars = price->of(tokens);
}

QJsonObject Spending::toJson() const
{
    QJsonObject json{
        {"input_tokens", tokens.input}, {"cached_tokens", tokens.cacheRead}, {"output_tokens", tokens.output}};
    if (dollars)
        json["cost_usd"] = std::round(*dollars * 1e6) / 1e6;
    return json;
}

Budget::Budget(TaskLimits limits, const Model &model, Clock clock)
    : m_limits(limits), m_price(model.price.value_or(model.priceAtMost.value_or(Price()))), m_clock(std::move(clock))
{
    renew();
}

void Budget::renew()
{
    m_steps = 0;
    m_dollars = 0;
    m_used = {};
    m_since = m_clock();
}

void Budget::countStep(const TokenCounts &tokens)
{
    ++m_steps;
    m_dollars += m_price.of(tokens);
}

void Budget::setWaitingForPerson(bool isWaiting)
{
    m_used = m_limits.time - timeLeft();
    m_since = m_clock();
    m_isWaiting = isWaiting;
}

Milliseconds Budget::timeLeft() const
{
    return m_limits.time - m_used - (m_isWaiting ? 0ms : m_clock() - m_since);
}

Result<> Budget::check() const
{
    if (m_steps >= m_limits.steps)
        return failure(ErrorKind::TimedOut, "It stopped at its limit of %1 steps (--max-steps).", m_limits.steps);
    if (m_dollars >= m_limits.dollars)
        return failure(ErrorKind::TimedOut, "It stopped at its limit of %1 (--max-cost).",
                       describeCost(m_limits.dollars));
    return timeLeft() > 0ms ? Result<>() : timeIsUp();
}

Failure Budget::timeIsUp() const
{
    return failure(ErrorKind::TimedOut, "It stopped at its limit of %1 (--max-time).", describeDuration(m_limits.time));
}

} // namespace glovebox
