#include "engine/separation/Admission.h"

#include "base/Json.h"
#include "base/ServiceLayout.h"

#include <QDir>

namespace glovebox {

namespace {

bool hasChosenPolicies()
{
    // Where it cannot be looked for, it may be there.
    const QFileInfo parent(QFileInfo(servicePoliciesFolder).path());
    return QFileInfo::exists(servicePoliciesFolder) || (parent.exists() && !parent.isExecutable());
}

Result<> checkWasChosenByRoot(const Policy &policy)
{
    QStringList files;
    for (const QFileInfo &file : QDir(servicePoliciesFolder).entryInfoList({"*.toml"}, QDir::Files)) {
        GB_LET(const auto chosen, PolicySource::load(file.filePath()).and_then(Policy::parse));
        if (chosen->resolvedText() == policy.resolvedText())
            return {};
        files += visibleText(file.filePath());
    }
    return failure(ErrorKind::Refused,
                   "Root has chosen the policies of this service. Give one with --policy, and no option that changes "
                   "it: %1.",
                   files.isEmpty() ? "there is none" : files.join(", "));
}

Result<> checkOperatorsChoices(const SandboxOptions &options)
{
    if (options.reviewer && !options.reviewerSpec.trimmed().startsWith("http://", Qt::CaseInsensitive))
        return failure(ErrorKind::Refused, "A judge's program would run under the service's account. Serve it "
                                           "yourself, and give its URL.");
    const Policy &policy = *options.policy;
    if (hasChosenPolicies())
        GB_TRY(checkWasChosenByRoot(policy));
    const bool opensSites = !options.allowedSites.isEmpty() || !options.readOnlySites.isEmpty() ||
                            !options.trustedSites.isEmpty() || !options.forwardedPorts.isEmpty();
    if (!policy.everyDemand().isEmpty() && (opensSites || options.keepsDisk)) {
        return failure(ErrorKind::Refused,
                       "The policy %1 names its approvers, so only root may add --allow, --read-only, --trust, "
                       "--forward or --keep.",
                       inQuotes(policy.name()));
    }
    return {};
}

Result<> checkCanBeMet(const Quorum &quorum, const QList<QJsonObject> &devices)
{
    QSet<QString> people;
    for (const QJsonObject &device : devices) {
        if (quorum.group.isEmpty() || toStringList(device["groups"]).contains(quorum.group))
            people += device["person"].toString().toCaseFolded();
    }
    if (people.size() >= quorum.people)
        return {};
    return failure(ErrorKind::Refused,
                   "The policy needs %1, and the number with a paired device is %2. Root adds people with `glovebox "
                   "web pair NAME`%3.",
                   quorum.describe(), people.size(),
                   quorum.group.isEmpty() ? "" : formatted(" and `glovebox web group %1 NAME...`", quorum.group));
}

} // namespace

Result<> Admission::check(const SandboxOptions &options) const
{
    if (isLimited)
        GB_TRY(checkOperatorsChoices(options));
    const Demand demand = options.policy->everyDemand();
    if (demand.isEmpty())
        return {};
    if (!isService) {
        return failure(ErrorKind::Refused,
                       "The policy %1 names its approvers, and here any program of yours could get round them. Give "
                       "the engine an account of its own, with `sudo glovebox service install ACCOUNT`, and leave "
                       "GLOVEBOX_HOME unset.",
                       inQuotes(options.policy->name()));
    }
    GB_TRY(devices);
    for (const Quorum &quorum : demand.quorums())
        GB_TRY(checkCanBeMet(quorum, *devices));
    return {};
}

Result<> checkIsOpenToOperator(const QString &method)
{
    // Whoever serves the page chooses what a passkey is asked to sign.
    const bool isAboutApprovers = method.startsWith("page.") ||
                                  (method.startsWith("device.") && method != "device.list" && method != "device.watch");
    if (isAboutApprovers)
        return failure(ErrorKind::Refused, "The engine runs as a service, so the approvers' page, its devices and "
                                           "their groups are root's. Use `sudo glovebox web`.");
    if (method == "engine.stop")
        return failure(ErrorKind::Refused, "The engine runs as a service, which only root can stop. `glovebox halt` "
                                           "stops every agent, and `glovebox rm` ends a sandbox.");
    if (method == "policy.reload" && hasChosenPolicies())
        return failure(ErrorKind::Refused,
                       "Root has chosen the policies of this service, so only root can change one.");
    return {};
}

} // namespace glovebox
