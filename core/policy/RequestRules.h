#pragma once

#include "policy/Settings.h"
#include "policy/writes/Effect.h"

#include <QHash>

namespace glovebox {

/// How many requests each rule with `max_calls` has let through, by the rule's name.
using CallCounts = QHash<QString, qint64>;

struct RequestDecision {
    Decision decision;
    /// The rules whose count goes up if the request is sent.
    QStringList counted;
};

/// The strictest verdict over all that the server may take the method for.
RequestDecision applyRequestRules(const QList<Rule> &rules, const Request &request, const RequestEffect &effect,
                                  const CallCounts &calls);

} // namespace glovebox
