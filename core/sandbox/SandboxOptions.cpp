#include "sandbox/SandboxOptions.h"

#include "action/Viewport.h"
#include "base/Json.h"
#include "image/ImageStore.h"
#include "judge/Judge.h"
#include "policy/Amendments.h"

namespace glovebox {

namespace {

Result<QSize> sizeBetween(const QString &what, const QString &text, QSize least, QSize most)
{
    GB_LET(const QSize size, parseDimensions(text));
    if (size.expandedTo(least).boundedTo(most) != size)
        return badInput("The %1 must be between %2 and %3.", what, describeDimensions(least), describeDimensions(most));
    return size;
}

Result<> checkWords(const SandboxOptions &options)
{
    constexpr qsizetype longestTask = 20'000;
    constexpr qsizetype mostLabels = 32;
    constexpr qsizetype longestLabel = 200;
    if (options.task.size() > longestTask)
        return badInput("A task has at most %1 characters.", longestTask);
    if (options.labels.size() > mostLabels)
        return badInput("A sandbox has at most %1 labels.", mostLabels);
    for (const QString &label : options.labels) {
        if (label.isEmpty() || label.size() > longestLabel || label.contains('\n'))
            return badInput("A label is one line of 1 to %1 characters, and %2 is not.", longestLabel, inQuotes(label));
    }
    return {};
}

} // namespace

Result<std::shared_ptr<const Policy>> SandboxOptions::opened(const Policy &base) const
{
    GB_LET(const auto reachable, withOpenings(base, allowedSites, forwardedPorts));
    return withAccess(*reachable, readOnlySites, trustedSites);
}

Result<SandboxOptions> SandboxOptions::fromJson(const QJsonObject &json)
{
    constexpr QSize largest(2560, 1600);
    SandboxOptions options{.templateName = json["template"].toString(defaultTemplateName),
                           .task = json["task"].toString(),
                           .labels = toStringList(json["labels"])};
    GB_TRY(checkWords(options));
    options.secrets = toStringList(json["secrets"]);
    options.keepsDisk = json["keep"].toBool();
    options.unattended = json["unattended"].toBool();
    if (json.contains("judge")) {
        GB_LET(const Judge judge, Judge::parse(json["judge"].toString()));
        options.judge = std::make_shared<Judge>(judge);
    }
    GB_LET(const PolicySource source, json.contains("policy") ? PolicySource::fromJson(json["policy"].toObject())
                                                              : PolicySource::load("standard"));
    GB_LET(const auto policy, Policy::parse(source));
    options.allowedSites = toStringList(json["allow"]);
    options.readOnlySites = toStringList(json["read_only"]);
    options.trustedSites = toStringList(json["trust"]);
    for (const auto &port : json["forward"].toArray()) {
        GB_LET(options.forwardedPorts.emplace_back(), parsePort(port.toVariant().toString()));
    }
    GB_LET(options.policy, options.opened(*policy));
    if (json.contains("screen")) {
        GB_LET(options.screen, sizeBetween("screen", json["screen"].toString(), {640, 480}, largest));
    }
    if (json.contains("picture")) {
        GB_LET(options.largestPicture, sizeBetween("picture", json["picture"].toString(), {320, 200}, largest));
    }
    return options;
}

} // namespace glovebox
