#pragma once

#include "action/Action.h"

#include <QJsonArray>

namespace glovebox {

/// An action as people and the log see it.
struct Description {
    /// The main gesture's name: click, type, key, bash and so on.
    QString type;
    /// One short line, safe to show.
    QString summary;
    /// All the text that it types, runs or writes.
    UntrustedText text;
    /// Where the pointer acts, in order.
    QList<QPoint> points;
    /// Enough to perform it again. Holds the agent's text.
    QJsonArray gestures;
};

/// `pointer` stands in for the points that the action leaves out.
Description describe(const Action &action, QPoint pointer);

} // namespace glovebox
