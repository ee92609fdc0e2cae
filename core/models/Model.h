#pragma once

#include <QJsonObject>
#include <QStringList>
#include <QUrl>

#include <optional>

namespace glovebox {

struct TokenCounts {
    /// Those read from the cache and written to it are among these.
    qint64 input = 0;
    qint64 cacheRead = 0;
    qint64 cacheWrite = 0;
    qint64 output = 0;
};

/// In US dollars for a million tokens.
struct Price {
    double input = 0;
    double cacheRead = 0;
    double cacheWrite = 0;
    double output = 0;

    double of(const TokenCounts &tokens) const;
};

/// All that is known of a model that can drive a desktop. docs/tasks.md describes the fields.
struct Model {
    QString name;
    /// anthropic, openai, gemini or chat.
    QString api;
    QUrl baseUrl;
    QString keyVariable;
    /// The type of the vendor's computer tool.
    QString tool;
    QString grammar;
    qint64 context = 0;
    int pictures = 0;
    std::optional<Price> price;
    /// Stands in for a missing price in the limit on cost, and nowhere else.
    std::optional<Price> priceAtMost;

    bool needsKey() const { return api != "chat"; }
};

QStringList grammarNames();

/// Such as "$0.042" and "$1.30".
QString describeCost(double dollars);

/// From an object with `input_tokens`, `output_tokens` and perhaps `cost_usd`. Empty if it has no tokens.
QString describeUsage(const QJsonObject &usage);

} // namespace glovebox
