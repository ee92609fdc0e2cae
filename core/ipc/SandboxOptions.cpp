#include "ipc/SandboxOptions.h"

#include "action/Viewport.h"
#include "approval/StandIn.h"
#include "base/Json.h"
#include "image/ImageStore.h"
#include "policy/Amendments.h"
#include "reviewer/ExternalReviewer.h"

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
    constexpr qsizetype maxLabels = 32;
    constexpr qsizetype maxLabelLength = 200;
    if (options.task.size() > maxTaskLength)
        return badInput("A task has at most %1 characters.", maxTaskLength);
    if (options.labels.size() > maxLabels)
        return badInput("A sandbox has at most %1 labels.", maxLabels);
    for (const QString &label : options.labels) {
        if (label.isEmpty() || label.size() > maxLabelLength || label.contains('\n'))
            return badInput("A label is one line of 1 to %1 characters, and %2 is not.", maxLabelLength,
                            inQuotes(label));
    }
    return {};
}

Endpoint endpointOf(const QUrl &url)
{
    return {canonicalHost(url.host(QUrl::FullyEncoded)).value_or(QString()),
            quint16(url.port(url.scheme() == "https" ? httpsPort : httpPort))};
}

Result<QUrl> parseStartPage(const QString &text)
{
    constexpr qsizetype maxUrlLength = 8000;
    QUrl url = QUrl::fromUserInput(text);
    const Endpoint endpoint = endpointOf(url);
    // Qt takes a bare name for plain HTTP.
    if (!text.contains("://") && url.scheme() == "http" && url.port() < 0 && !isLocalHost(endpoint.host))
        url.setScheme("https");
    if (!url.isValid() || (url.scheme() != "http" && url.scheme() != "https") || endpoint.host.isEmpty() ||
        text.size() > maxUrlLength)
        return badInput("%1 is not the address of a web page, such as https://example.com/.", inQuotes(text));
    if (!url.userInfo().isEmpty())
        return badInput("The page's address holds a name or password. Store it with `glovebox secret` instead.");
    return url;
}

/// Whoever names a page need not be asked whether it may open, unless others decide. What the policy denies
/// stays closed.
Result<std::shared_ptr<const Policy>> withStartPage(std::shared_ptr<const Policy> policy, const QUrl &page)
{
    if (page.isEmpty() || !policy->everyDemand().isEmpty())
        return policy;
    const Endpoint endpoint = endpointOf(page);
    // That may be a server in the guest.
    if (endpoint.host == "localhost" || endpoint.host.startsWith("127."))
        return policy;
    const bool wouldAsk = policy->decideConnection(endpoint).verdict == Verdict::Ask;
    return wouldAsk ? withAllowed(*policy, endpoint, true).value_or(policy) : policy;
}

} // namespace

Result<std::shared_ptr<const Policy>> SandboxOptions::opened(const Policy &base) const
{
    GB_LET(const auto reachable, withOpenings(base, allowedSites, forwardedPorts));
    GB_LET(const auto accessible, withAccess(*reachable, readOnlySites, trustedSites));
    GB_LET(const auto started, withStartPage(accessible, startPage));
    return withMirrors(*started, mirrors);
}

QJsonObject VmKind::toJson() const
{
    return {{"template", templateName},
            {"memory", memory},
            {"cpus", cpus},
            {"screen", describeDimensions(screen)},
            {"browser", hasBrowser}};
}

VmKind VmKind::fromJson(const QJsonObject &json)
{
    return {json["template"].toString(), json["memory"].toInteger(), json["cpus"].toInt(),
            parseDimensions(json["screen"].toString()).value_or(QSize()), json["browser"].toBool()};
}

QJsonObject SandboxOptions::forFork() const
{
    QJsonObject json{{"template", templateName},
                     {"task", task},
                     {"unattended", unattended},
                     {"opened", true},
                     {"policy", PolicySource::fromSession(policy->resolvedText()).toJson()},
                     {"screen", describeDimensions(screen)}};
    QStringList ports;
    for (const quint16 port : forwardedPorts)
        ports += QString::number(port);
    for (const auto &[key, list] : {std::pair{"labels", labels},
                                    {"secrets", secrets},
                                    {"allow", allowedSites},
                                    {"read_only", readOnlySites},
                                    {"trust", trustedSites},
                                    {"forward", ports},
                                    {"known_passwords", knownPasswords}})
        json[key] = QJsonArray::fromStringList(list);
    if (!startPage.isEmpty())
        json["open"] = startPage.toString(QUrl::FullyEncoded);
    if (standIn)
        json["stand_in"] = standIn->toJson();
    if (reviewer)
        json["judge"] = reviewerSpec;
    if (!largestPicture.isEmpty())
        json["picture"] = describeDimensions(largestPicture);
    return json;
}

Result<SandboxOptions> SandboxOptions::fromJson(const QJsonObject &json)
{
    constexpr QSize largest(2560, 1600);
    SandboxOptions options{.templateName = json["template"].toString(defaultTemplateName),
                           .task = json["task"].toString(),
                           .labels = toStringList(json["labels"])};
    GB_TRY(checkWords(options));
    options.secrets = toStringList(json["secrets"]);
    options.knownPasswords = toStringList(json["known_passwords"]);
    options.keepsDisk = json["keep"].toBool();
    options.unattended = json["unattended"].toBool();
    if (json.contains("stand_in")) {
        if (!options.secrets.isEmpty())
            return badInput("A sandbox whose cards a stand-in answers can have no secrets.");
        GB_LET(const StandIn standIn, StandIn::fromJson(json["stand_in"].toObject()));
        options.standIn = std::make_shared<StandIn>(standIn);
    }
    if (json.contains("judge")) {
        GB_LET(const ExternalReviewer judge, ExternalReviewer::parse(json["judge"].toString()));
        options.reviewerSpec = json["judge"].toString();
        options.reviewer = std::make_shared<ExternalReviewer>(judge);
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
    if (json.contains("open")) {
        GB_LET(options.startPage, parseStartPage(json["open"].toString()));
    }
    GB_LET(options.policy, json["opened"].toBool() ? policy : options.opened(*policy));
    if (json.contains("screen")) {
        GB_LET(options.screen, sizeBetween("screen", json["screen"].toString(), {640, 480}, largest));
    }
    if (json.contains("picture")) {
        GB_LET(options.largestPicture, sizeBetween("picture", json["picture"].toString(), {320, 200}, largest));
    }
    return options;
}

} // namespace glovebox
