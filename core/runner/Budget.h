#pragma once

#include "base/Async.h"
#include "base/Clock.h"
#include "base/Result.h"
#include "models/Model.h"

namespace glovebox {

struct TaskLimits {
    int steps = 100;
    Milliseconds time = 30min;
    double dollars = 5;

    /// What is missing keeps its default.
    static TaskLimits fromJson(const QJsonObject &json);
};

/// Tokens, and what they cost.
struct Spending {
    TokenCounts tokens;
    /// Empty if the price is not known.
    std::optional<double> dollars;

    void add(const TokenCounts &more, const std::optional<Price> &price);
    QJsonObject toJson() const;
};

/// What is left for the model to use until a person next speaks to it at rest.
class Budget {
public:
    Budget(TaskLimits limits, const Model &model, Clock clock = uptime);

    void renew();
    void countStep(const TokenCounts &tokens);
    /// The clock stops while a person decides, or has the controls.
    void setWaitingForPerson(bool isWaiting);
    bool isWaitingForPerson() const { return m_isWaiting; }

    Milliseconds timeLeft() const;
    /// Names the limit that has been reached.
    Result<> check() const;
    Failure timeIsUp() const;

private:
    TaskLimits m_limits;
    Price m_price;
    Clock m_clock;
    int m_steps = 0;
    double m_dollars = 0;
    Milliseconds m_used{0};
    Milliseconds m_since{0};
    bool m_isWaiting = false;
};

} // namespace glovebox
