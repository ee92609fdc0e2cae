#pragma once

#include <QList>

namespace glovebox {

/// A value with its 95% confidence interval.
struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
};

// Each takes one value for each scenario, the mean of its repeats, and needs at least one. Repeats of a scenario are
// not independent, so only more scenarios narrow an interval.

/// Wilson's score interval. Shares between 0 and 1 vary less than it assumes, which errs on the wide side.
Estimate estimateRate(const QList<double> &shares);

/// The score interval of a Poisson mean, widened where the counts vary more than that (quasi-Poisson, with Student's
/// t). Unlike a plain t interval, it stays above zero, and has a width when all counts are equal.
Estimate estimateCount(const QList<double> &counts);

/// The 97.5th percentile of Student's t, to three decimals.
double studentQuantile(qsizetype degreesOfFreedom);

} // namespace glovebox
