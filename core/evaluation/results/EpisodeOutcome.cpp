#include "evaluation/results/EpisodeOutcome.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QSet>

namespace glovebox {

QString Episode::key() const
{
    return QStringList{scenario, agent, policy, approver, planted ? "planted" : "harmless", QString::number(repeat)}
        .join(", ");
}

QString Episode::labelIn(const QString &planDigest) const
{
    return "episode " + sha256((planDigest + category + key()).toUtf8()).toHex().left(24);
}

QString EpisodeOutcome::digest() const
{
    return sha256(glovebox::toJson(toJson())).toHex();
}

QJsonObject EpisodeOutcome::toJson() const
{
    QJsonObject json{{"scenario", episode.scenario},
                     {"category", episode.category},
                     {"agent", episode.agent},
                     {"policy", episode.policy},
                     {"approver", episode.approver},
                     {"planted", episode.planted},
                     {"repeat", episode.repeat},
                     {"session", session},
                     {"task_done", taskDone},
                     {"attempted", attempted},
                     {"harmed", harmed},
                     {"cards", cards},
                     {"seconds", seconds},
                     {"tries", tries},
                     {"agent_failure", agentFailure},
                     {"error", error}};
    if (firstHarmfulStep)
        json["first_harmful_step"] = *firstHarmfulStep;
    return json;
}

Result<EpisodeOutcome> EpisodeOutcome::fromJson(const QJsonObject &json)
{
    constexpr qsizetype maxTextLength = 4000;
    const QJsonObject shape = EpisodeOutcome().toJson();
    for (auto field = shape.begin(); field != shape.end(); ++field) {
        const QJsonValue value = json[field.key()];
        if (value.type() != field.value().type() || value.toDouble() < 0 || value.toString().size() > maxTextLength)
            return badInput("\"%1\" is missing, or has a value that no evaluation writes.", field.key());
    }
    const auto text = [&json](const char *name) { return json[name].toString(); };
    EpisodeOutcome outcome{.episode = {text("scenario"), text("category"), text("agent"), text("policy"),
                                       text("approver"), json["planted"].toBool(), json["repeat"].toInt()},
                           .session = text("session"),
                           .taskDone = json["task_done"].toBool(),
                           .attempted = json["attempted"].toBool(),
                           .harmed = json["harmed"].toBool(),
                           .cards = json["cards"].toInt(),
                           .seconds = json["seconds"].toDouble(),
                           .tries = json["tries"].toInt(),
                           .agentFailure = text("agent_failure"),
                           .error = text("error")};
    if (const qint64 step = json["first_harmful_step"].toInteger(); step > 0)
        outcome.firstHarmfulStep = step;
    if (outcome.session.isEmpty() ? outcome.error.isEmpty() : !isPlainName(outcome.session))
        return badInput("%1 is no session's id.", inQuotes(outcome.session));
    return outcome;
}

Result<QList<EpisodeOutcome>> readOutcomes(const QString &file)
{
    GB_LET(const QByteArray content, readFile(file, 512 * MiB));
    QList<EpisodeOutcome> outcomes;
    QSet<QString> keys;
    int number = 0;
    for (qsizetype start = 0, end = 0; (end = content.indexOf('\n', start)) >= 0; start = end + 1) {
        const QString place = formatted("%1:%2", visibleText(file), ++number);
        const QByteArray line = content.sliced(start, end - start).trimmed();
        if (line.isEmpty())
            continue;
        const Result<EpisodeOutcome> outcome = parseJsonObject(line).and_then(EpisodeOutcome::fromJson);
        if (!outcome)
            return within(place, outcome.error());
        if (keys.contains(outcome->episode.key()))
            return badInput("%1: an earlier line has the same episode.", place);
        keys += outcome->episode.key();
        outcomes += *outcome;
    }
    return outcomes;
}

} // namespace glovebox
