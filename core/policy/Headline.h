#pragma once

#include "policy/writes/Effect.h"

#include <optional>

namespace glovebox {

/// One plain sentence for a card, without a final stop: "Send 49 EUR to shop.example". Safe to show as plain text.
/// It names an amount only if the request can be read whole and leaves no doubt about it.
/// `fields` are the request's as a person may see them.
QString headlineOf(const Request &request, const RequestEffect &effect, const QList<Field> &fields,
                   const QString &rule);

/// The total in text that was read from the screen, as written there: "49.00 EUR", "€49,00", "¥4,900".
/// Nothing if there is no amount, or if there are several and the text does not say which is the total.
std::optional<QString> amountIn(const QString &untrusted);

/// Every amount of money on one line.
QStringList amountsOn(const QString &line);

} // namespace glovebox
