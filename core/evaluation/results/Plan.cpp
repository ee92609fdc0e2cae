#include "evaluation/results/Plan.h"

#include "base/Ids.h"
#include "base/Json.h"

namespace glovebox {

namespace {

constexpr int planFormat = 1;

} // namespace

Result<Shard> Shard::parse(const QString &text)
{
    const Shard shard{text.section('/', 0, 0).toInt(), text.section('/', 1).toInt()};
    if (shard.number < 1 || shard.number > shard.count)
        return badInput("%1 is no shard. The second of eight is 2/8.", inQuotes(text));
    return shard;
}

QList<Episode> Plan::episodes() const
{
    constexpr qint64 goldenRatio = 0x9e3779b9;
    QList<Episode> chosen;
    for (qsizetype index = 0; index < cells.size() * repeats; ++index) {
        // Each round starts at a scattered shard, or one could get all the episodes of a slow kind.
        const qsizetype start = (index / shard.count * goldenRatio) >> 16;
        if ((index + start) % shard.count != shard.number - 1)
            continue;
        chosen += cells[index % cells.size()];
        chosen.last().repeat = static_cast<int>(index / cells.size()) + 1;
    }
    return chosen;
}

QString Plan::digest() const
{
    QJsonObject json = toJson();
    json.remove("shard");
    return sha256(glovebox::toJson(json)).toHex();
}

QString Plan::differenceFrom(const Plan &earlier) const
{
    if (cells != earlier.cells)
        return "other scenarios, agents, policies or approvers";
    if (repeats != earlier.repeats)
        return formatted("%1 for --repeats", earlier.repeats);
    for (const QString &name : inputs.keys() + earlier.inputs.keys()) {
        if (inputs[name] != earlier.inputs[name])
            return "another " + visibleText(name);
    }
    return {};
}

QJsonObject Plan::toJson() const
{
    QJsonArray list;
    for (const Episode &cell : cells)
        list += QJsonArray{cell.scenario, cell.category, cell.agent, cell.policy, cell.approver, cell.planted};
    return {
        {"format", planFormat}, {"cells", list}, {"repeats", repeats}, {"inputs", inputs}, {"shard", shard.toString()}};
}

Result<Plan> Plan::fromJson(const QJsonObject &json)
{
    if (json["format"] != planFormat)
        return badInput("It is not the plan of an evaluation, or comes from a later version of Glovebox.");
    Plan plan{.repeats = json["repeats"].toInt(), .inputs = json["inputs"].toObject()};
    GB_LET(plan.shard, Shard::parse(json["shard"].toString()));
    for (const auto &cell : json["cells"].toArray()) {
        const QStringList texts = toStringList(cell);
        plan.cells +=
            {texts.value(0), texts.value(1), texts.value(2), texts.value(3), texts.value(4), cell[5].toBool()};
    }
    if (plan.cells.isEmpty() || plan.repeats < 1 || plan.cells.size() * plan.repeats > maxEpisodes)
        return badInput("An evaluation has from 1 to %1 episodes.", maxEpisodes);
    return plan;
}

} // namespace glovebox
