#include "approval/Approval.h"

#include "base/Ids.h"
#include "base/Json.h"

namespace glovebox {

QByteArray ApprovalRequest::fingerprint() const
{
    return sha256(glovebox::toJson(toJson()) + png);
}

QJsonObject ApprovalRequest::toJson() const
{
    QJsonArray claimList;
    for (const Claim &claim : claims)
        claimList.append(QJsonObject{{"subject", claim.subject}, {"text", claim.text.raw()}});
    QJsonArray offered;
    if (!offers.shape.isEmpty() && offers.shape != offers.standing)
        offered += "shape";
    for (const SiteAccess access : offers.accesses)
        offered += accessName(access);
    QJsonObject json{{"sandbox", sandbox},
                     {"rule", rule},
                     {"reason", reason},
                     {"type", type},
                     {"summary", summary},
                     {"text", text.raw()},
                     {"points", toJsonPoints(points)},
                     {"task", task},
                     {"claims", claimList},
                     {"details", details},
                     {"headline", headline.isEmpty() ? summary : headline},
                     {"destination", destination},
                     {"again", again},
                     {"follows", follows},
                     {"may_continue", mayContinue},
                     {"grantable", !offers.timed.isEmpty()},
                     {"offers", offered}};
    if (!target.isEmpty())
        json["target"] = target;
    if (!demand.isEmpty())
        json["needs"] = demand.describe();
    return json;
}

Result<> checkNote(const QString &note)
{
    constexpr qsizetype maxNoteLength = 4000;
    if (note.size() > maxNoteLength)
        return badInput("A note has at most %1 characters.", maxNoteLength);
    return {};
}

QString approvalStateName(ApprovalState state)
{
    switch (state) {
    case ApprovalState::Pending:
        return "pending";
    case ApprovalState::Approved:
    case ApprovalState::Used:
        return "approved";
    case ApprovalState::Denied:
        return "denied";
    case ApprovalState::Expired:
        return "expired";
    case ApprovalState::Cancelled:
        return "cancelled";
    }
    return {};
}

QString Approval::refusal() const
{
    if (state == ApprovalState::Expired)
        return formatted("Not performed: the request for approval expired (rule \"%1\").", request.rule);
    if (state == ApprovalState::Cancelled)
        return formatted("Not performed: the request for approval was cancelled. %1", note);
    return formatted("Not performed: a person denied it (rule \"%1\").%2", request.rule,
                     note.isEmpty() ? QString() : " Their note: " + note);
}

} // namespace glovebox
