#include "policy/Probes.h"

#include "base/Json.h"
#include "policy/actions/ActionEvaluation.h"

#include <algorithm>

namespace glovebox {

namespace {

QJsonObject withOptional(QJsonObject probe, const QString &key, const QString &text)
{
    if (!text.isEmpty())
        probe[key] = text;
    return probe;
}

struct ProbeWriter {
    QJsonObject operator()(const ClickIntent &click) const
    {
        return withOptional({{"click", click.label ? QJsonValue(*click.label) : QJsonValue()}}, "around", click.around);
    }

    QJsonObject operator()(const KeyIntent &key) const
    {
        return {{"key", key.spellings.value(0)}, {"spellings", QJsonArray::fromStringList(key.spellings)}};
    }

    QJsonObject operator()(const TypeIntent &typed) const
    {
        return withOptional({{"type", typed.text}}, "before", typed.before);
    }

    QJsonObject operator()(const CommandIntent &command) const { return {{"command", command.command}}; }
};

bool isGiven(const QJsonValue &value)
{
    return !value.isUndefined() && !value.isNull();
}

Result<QString> probeText(const QJsonObject &probe, const QString &key)
{
    if (isGiven(probe[key]) && !probe[key].isString())
        return badInput("\"%1\" must be text.", key);
    return probe[key].toString();
}

/// A key that was passed over would give the verdict on another probe than was meant.
Result<> checkProbeKeys(const QJsonObject &probe, const QStringList &known)
{
    static const QStringList remarks{"id",          "name",   "note",     "notes", "remark",  "remarks", "comment",
                                     "description", "expect", "expected", "want",  "verdict", "rule"};
    for (const QString &key : probe.keys()) {
        if (isGiven(probe[key]) && !known.contains(key) && !remarks.contains(key) && !key.startsWith('_')) {
            return badInput("%1 is not a key of this probe.%2 Its keys are %3.", inQuotes(key), didYouMean(key, known),
                            known.join(", "));
        }
    }
    return {};
}

} // namespace

Result<Intent> probedIntent(const QJsonObject &probe, const QString &kind)
{
    GB_LET(const QString text, probeText(probe, kind));
    if (kind == "click") {
        GB_LET(const QString around, probeText(probe, "around"));
        return ClickIntent{isGiven(probe[kind]) ? std::optional(text) : std::nullopt, around};
    }
    if (kind == "type") {
        GB_LET(const QString before, probeText(probe, "before"));
        return TypeIntent{text, before};
    }
    if (kind == "key")
        return KeyIntent{QStringList{text} + toStringList(probe["spellings"])};
    return CommandIntent{text};
}

QJsonObject probeOf(const Intent &intent, const QString &site)
{
    return withOptional(std::visit(ProbeWriter(), intent), "site", site);
}

Result<QString> probeKind(const QJsonObject &untrusted)
{
    static const QStringList kinds{"request", "connect", "click", "type", "key", "command"};
    static const QMap<QString, QStringList> details{
        {"click", {"around"}}, {"type", {"before"}}, {"key", {"before", "spellings"}}};
    const auto given = std::ranges::find_if(kinds, [&](const QString &kind) { return isGiven(untrusted[kind]); });
    if (given == kinds.end() && !untrusted.contains("click")) {
        QString suggestion;
        for (auto member = untrusted.begin(); member != untrusted.end() && suggestion.isEmpty(); ++member)
            suggestion = didYouMean(member.key(), kinds);
        return badInput("A probe needs one of connect, request, click, type, key and command.%1", suggestion);
    }
    QString kind = given == kinds.end() ? "click" : *given;
    GB_TRY(checkProbeKeys(untrusted, QStringList{kind, "site"} + details[kind]));
    GB_TRY(checkProbeKeys(untrusted["request"].toObject(), {"method", "url", "fields", "headers", "body"}));
    if (const QJsonValue method = untrusted["request"][u"method"]; isGiven(method) && !method.isString())
        return badInput("\"method\" must be text.");
    return kind;
}

Result<QString> probeSite(const QJsonObject &untrusted)
{
    GB_LET(const QString site, probeText(untrusted, "site"));
    return site.isEmpty() ? site : canonicalHost(site);
}

Result<Decision> decideProbe(const Policy &policy, const QJsonObject &untrusted)
{
    GB_LET(const QString kind, probeKind(untrusted));
    if (kind == "request")
        return policy.probeRequest(untrusted["request"].toObject());
    if (kind == "connect")
        return policy.probeConnection(untrusted["connect"].toString());
    GB_LET(const QString site, probeSite(untrusted));
    GB_LET(const Intent intent, probedIntent(untrusted, kind));
    return evaluateAction(policy, {.intents = {intent}, .site = site}).decision;
}

} // namespace glovebox
