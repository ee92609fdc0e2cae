#include "Output.h"
#include "SessionCommands.h"
#include "Tools.h"
#include "exchange/PolicyReplay.h"

namespace glovebox {

namespace {

/// For the table, a row stands for all traffic to one host that changes in the same way.
QJsonArray withTrafficFolded(const std::vector<Rejudged> &listed)
{
    std::vector<QJsonObject> rows;
    QHash<QStringList, size_t> traffic;
    for (const Rejudged &one : listed) {
        const QJsonObject json = one.toJson();
        const QStringList key{one.entry->text("host"), json["was"].toString(), json["verdict"].toString(), one.now.rule,
                              one.doubt};
        if (one.entry->is(EventKind::Network) && traffic.contains(key)) {
            QJsonObject &row = rows[traffic[key]];
            row["more"] = row.value("more").toInt() + 1;
            continue;
        }
        traffic[key] = rows.size();
        rows.push_back(json);
    }
    QJsonArray folded;
    std::ranges::copy(rows, std::back_inserter(folded));
    return folded;
}

void printRejudged(const std::vector<Rejudged> &listed, bool json)
{
    if (json) {
        for (const Rejudged &one : listed)
            printJson(one.toJson());
        return;
    }
    const auto row = [](const QJsonObject &one) -> QStringList {
        const int more = one["more"].toInt();
        return {QString::number(one["seq"].toInteger()), one["was"].toString("-"),
                one["verdict"].toString() + (one.contains("doubt") ? "?" : ""), elided(one["rule"].toString(), 40),
                elided(one["summary"].toString(), 90) +
                    (more > 0 ? formatted(" (and %1 more to this host)", more) : "")};
    };
    if (!listed.empty())
        Table{{"EVENT", "WAS", "WOULD BE", "RULE", "WHAT"}, row}.print(withTrafficFolded(listed), false);
}

Task<Result<int>> replayPolicyCommand(Invocation invocation)
{
    GB_CO_LET(const auto policy, PolicySource::load(invocation.value("POLICY")).and_then(Policy::parse));
    GB_CO_LET(const SessionTimeline timeline, openSessionNamedIn(invocation).and_then(SessionTimeline::read));
    const std::vector<Rejudged> all = replayPolicy(*policy, timeline);
    std::vector<Rejudged> listed;
    QMap<QString, int> doubts;
    for (const Rejudged &one : all) {
        if (one.isChanged() || invocation.has("--all"))
            listed.push_back(one);
        if (!one.doubt.isEmpty())
            ++doubts[one.doubt];
    }
    printRejudged(listed, invocation.json);

    printNote(
        formatted("%1 of %2 verdicts would change.", std::ranges::count_if(all, &Rejudged::isChanged), all.size()));
    for (const auto &[doubt, count] : doubts.asKeyValueRange())
        printNote(formatted("Not certain for %1: %2", count, doubt));
    if (timeline.started().facts.contains("imported_from"))
        printNote("The session was imported: it has no traffic, and what has no verdict counts as allowed.");
    if (const Limits &limits = policy->limits(); limits.lifetime || limits.idle || limits.traffic || limits.disk)
        printNote("Limits that end a sandbox or its network are not replayed.");
    co_return ExitDone;
}

} // namespace

Command policyReplayCommand()
{
    return {"replay",
            "List the verdicts of a session that a policy would change",
            {Option::argument("POLICY", "A built-in policy's name, or a file"), Option::session(),
             Option::flag("--all", "List the verdicts that stay, too")},
            replayPolicyCommand};
}

} // namespace glovebox
