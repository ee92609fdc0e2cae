#include "models/Model.h"

#include "base/Text.h"

#include <QLocale>

namespace glovebox {

double Price::of(const TokenCounts &tokens) const
{
    const auto cost = [](qint64 count, double perMillion) { return static_cast<double>(count) * perMillion / 1e6; };
    const qint64 uncached = std::max<qint64>(0, tokens.input - tokens.cacheRead - tokens.cacheWrite);
    return cost(uncached, input) + cost(tokens.cacheRead, cacheRead) + cost(tokens.cacheWrite, cacheWrite) +
           cost(tokens.output, output);
}

QStringList grammarNames()
{
    return {"qwen", "qwen2.5", "ui-tars", "ui-tars-1.0", "pyautogui", "opencua"};
}

QString describeCost(double dollars)
{
    return '$' + QString::number(dollars, 'f', dollars < 0.1 ? 3 : 2);
}

QString describeUsage(const QJsonObject &usage)
{
    if (!usage.contains("input_tokens"))
        return {};
    const QLocale english(QLocale::English);
    const QString tokens = formatted("%1 tokens in, %2 out", english.toString(usage["input_tokens"].toInteger()),
                                     english.toString(usage["output_tokens"].toInteger()));
    return usage.contains("cost_usd") ? tokens + ", " + describeCost(usage["cost_usd"].toDouble()) : tokens;
}

} // namespace glovebox
