#include "TypedDecision.h"

namespace glovebox {

Result<QJsonObject> typedDecision(const QString &line, const ShownCards &shown)
{
    const QString verb = line.section(' ', 0, 0);
    const QString id = line.section(' ', 1, 1);
    const QString rest = line.section(' ', 2);
    if ((verb != "approve" && verb != "deny") || id.isEmpty())
        return badInput("Type `approve REQUEST`, or `deny REQUEST` and a note if you like.");
    if (!shown.contains(id))
        return badInput("There is no request %1 among those shown here.", inQuotes(id));
    QJsonObject decision{{"id", id}, {"approve", verb == "approve"}, {"fingerprint", shown[id]}};
    if (verb == "deny")
        decision["note"] = rest;
    else if (rest == "--read-only" || rest == "--trust")
        decision["access"] = rest == "--trust" ? "trust" : "read_only";
    else if (rest == "--like")
        decision["like"] = true;
    else if (!rest.isEmpty()) // A mistyped --read-only must not allow more than was meant.
        return badInput("Nothing was approved. After the request comes --read-only, --trust, --like or nothing.");
    return decision;
}

} // namespace glovebox
