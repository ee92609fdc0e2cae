#include "evaluation/report/Intervals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace glovebox {

namespace {

constexpr double normalQuantile = 1.959963984540054;

double meanOf(const QList<double> &values)
{
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

} // namespace

Estimate estimateRate(const QList<double> &shares)
{
    const double rate = meanOf(shares);
    const double k = normalQuantile * normalQuantile / static_cast<double>(shares.size());
    const double middle = (rate + k / 2) / (1 + k);
    const double reach = std::sqrt(k * rate * (1 - rate) + k * k / 4) / (1 + k);
    return {rate, rate == 0 ? 0 : middle - reach, rate == 1 ? 1 : middle + reach};
}

Estimate estimateCount(const QList<double> &counts)
{
    const double mean = meanOf(counts);
    const auto size = static_cast<double>(counts.size());
    double spread = normalQuantile * normalQuantile;
    if (counts.size() > 1 && mean > 0) {
        double squares = 0;
        for (const double count : counts)
            squares += (count - mean) * (count - mean);
        const double dispersion = squares / (size - 1) / mean;
        spread = std::max(spread, std::pow(studentQuantile(counts.size() - 1), 2) * dispersion);
    }
    const double k = spread / size;
    const double high = mean + k / 2 + std::sqrt(k * mean + k * k / 4);
    // The two ends are the roots of (x - mean)² = kx.
    return {mean, mean * mean / high, high};
}

double studentQuantile(qsizetype degreesOfFreedom)
{
    constexpr std::array fewest{12.7062, 4.3027, 3.1824, 2.7764, 2.5706};
    if (degreesOfFreedom <= std::ssize(fewest))
        return fewest.at(degreesOfFreedom - 1);
    // Fisher's expansion in powers of 1/n.
    const auto n = static_cast<double>(degreesOfFreedom);
    const double s = normalQuantile * normalQuantile;
    const std::array terms{(s + 1) / 4, ((5 * s + 16) * s + 3) / 96, (((3 * s + 19) * s + 17) * s - 15) / 384,
                           ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160};
    return normalQuantile * (1 + (terms[0] + (terms[1] + (terms[2] + terms[3] / n) / n) / n) / n);
}

} // namespace glovebox
