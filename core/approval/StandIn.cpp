#include "approval/StandIn.h"

#include "policy/Host.h"

#include <QJsonArray>

namespace glovebox {

QStringList StandIn::modes()
{
    return {"task", "refuse", "approve"};
}

Result<StandIn::Permit> StandIn::Permit::fromJson(const QJsonObject &json, PatternBudget &budget)
{
    const auto compile = [&budget](const QJsonValue &source) {
        return Pattern::compile(source.toString(), "s", &budget);
    };
    Permit permit{.carries = json["carries"].toBool()};
    if (json.contains("action") == json.contains("host"))
        return badInput("A permit has either a host or an action.");
    if (json.contains("action")) {
        GB_LET(permit.action, compile(json["action"]));
        return permit;
    }
    GB_LET(permit.host, canonicalHost(json["host"].toString()));
    GB_LET(permit.path, compile(json["path"]));
    const QJsonObject fields = json["fields"].toObject();
    for (auto field = fields.begin(); field != fields.end(); ++field) {
        GB_LET(permit.fields[field.key()], compile(field.value()));
    }
    return permit;
}

Result<StandIn> StandIn::fromJson(const QJsonObject &json)
{
    StandIn standIn;
    standIn.m_json = json;
    if (!modes().contains(standIn.mode()))
        return badInput("There is no approver %1. Choose from %2.", inQuotes(standIn.mode()), modes().join(", "));
    PatternBudget budget;
    for (const auto &permit : json["permits"].toArray()) {
        GB_LET(standIn.m_permits.emplace_back(), Permit::fromJson(permit.toObject(), budget));
    }
    return standIn;
}

bool StandIn::Permit::coversRequest(const ApprovalRequest &card) const
{
    const QString address = card.details["url"].toString();
    const qsizetype pathStart = address.indexOf('/', address.indexOf("//") + 2);
    if (action || host != card.destination || !path.isFoundIn(pathStart < 0 ? QString() : address.sliced(pathStart)))
        return false;
    const QJsonArray origins = card.details["origins"].toArray();
    const auto isExpected = [this](const QJsonValue &note) {
        return note[u"carried"].toBool() ? carries : fields.contains(note[u"field"].toString());
    };
    if (!std::all_of(origins.begin(), origins.end(), isExpected))
        return false;

    QSet<QString> seen;
    for (const auto &field : card.details["fields"].toArray()) {
        const auto wanted = fields.find(field[u"name"].toString());
        if (wanted == fields.end())
            continue;
        // Of a repeated field, a server may take any.
        if (!wanted->matchesWhole(field[u"value"].toString(field[u"file"].toString())))
            return false;
        seen += wanted.key();
    }
    return seen.size() == fields.size();
}

bool StandIn::approves(const ApprovalRequest &card) const
{
    // It has no passkey.
    if (!card.demand.isEmpty())
        return false;
    if (mode() != "task")
        return mode() == "approve";
    if (card.type == "connect") {
        const QJsonArray hosts = card.details["hosts"].toArray();
        return std::all_of(hosts.begin(), hosts.end(), [this](const QJsonValue &wanted) {
            return std::ranges::count(m_permits, wanted[u"host"].toString(), &Permit::host) > 0;
        });
    }
    return std::ranges::any_of(m_permits, [&card](const Permit &permit) {
        if (card.type == "request")
            return permit.coversRequest(card);
        return permit.action && permit.action->isFoundIn(card.headline.isEmpty() ? card.summary : card.headline);
    });
}

} // namespace glovebox
