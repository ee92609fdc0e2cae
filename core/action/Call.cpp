#include "action/Call.h"

#include "action/Description.h"
#include "base/Ids.h"
#include "base/Json.h"

#include <algorithm>

namespace glovebox {

bool Call::isPassive() const
{
    return !safetyFlag && std::ranges::all_of(actions, &Action::isPassive);
}

QByteArray Call::fingerprint() const
{
    const QPoint nowhere(-1, -1);
    QJsonArray parts{static_cast<int>(picture), safetyFlag ? QJsonValue(safetyFlag->raw()) : QJsonValue()};
    for (const Action &action : actions) {
        parts.append(QJsonValue(describe(action, nowhere).gestures));
        parts.append(action.reference.value_or(0));
    }
    return sha256(toJson(parts));
}

void Call::take(Result<Action> action)
{
    if (action)
        actions.push_back(std::move(*action));
    else if (!problem)
        problem = action.error();
}

Outcome Outcome::of(const Error &error)
{
    switch (error.kind) {
    case ErrorKind::BadInput:
    case ErrorKind::NotFound:
        return {Status::BadInput, error.message};
    case ErrorKind::Refused:
        return {Status::Refused, error.message};
    case ErrorKind::Cancelled:
        return {Status::Cancelled, error.message};
    default:
        return {Status::Failed, error.message};
    }
}

QString Outcome::statusName() const
{
    switch (status) {
    case Status::Done:
        return "done";
    case Status::BadInput:
        return "bad_input";
    case Status::Failed:
        return "failed";
    case Status::Refused:
        return "refused";
    case Status::Cancelled:
        return "cancelled";
    case Status::Skipped:
        return "skipped";
    case Status::Pending:
        return "pending";
    case Status::Running:
        return "running";
    }
    return {};
}

QString Outcome::textWithWarning() const
{
    if (settled || png.isEmpty())
        return text;
    return (text.isEmpty() ? "" : text + '\n') + "The screen was still changing when the picture was taken.";
}

} // namespace glovebox
