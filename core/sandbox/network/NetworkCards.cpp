#include "sandbox/network/NetworkCards.h"

#include <QJsonArray>

#include <algorithm>

namespace glovebox {

namespace {

ApprovalRequest hostCard(const NetworkApprovalRequest &question)
{
    constexpr qsizetype namedInSummary = 2;
    QStringList names;
    QStringList lines;
    QJsonArray hosts;
    for (const Endpoint &endpoint : question.hosts) {
        const QString site = siteOf(endpoint.host);
        names += endpoint.isWeb() ? endpoint.host : endpoint.toString();
        lines += names.last() + (question.offersSites && !isAddress(site) ? formatted(" (and all of %1)", site) : "");
        hosts += QJsonObject{{"host", endpoint.host}, {"port", endpoint.port}, {"site", site}};
    }
    const qsizetype more = names.size() - namedInSummary;
    return {.type = "connect",
            .summary =
                "Connect to " + (more > 0 ? formatted("%1 and %2 more", names.first(namedInSummary).join(", "), more)
                                          : names.join(" and ")),
            .text = UntrustedText(lines.join('\n')),
            .details = {{"hosts", hosts}, {"offers_sites", question.offersSites}},
            .offers = {.accesses = question.accesses}};
}

QString textOf(const ShownRequest &request)
{
    QStringList lines{visibleText(request.method + ' ' + request.url)};
    for (const Field &field : request.fields) {
        if (!field.isFolded)
            lines += formatted(field.isFile ? "%1: the file %2" : "%1: %2", visibleText(field.name),
                               visibleText(field.value));
    }
    if (!request.omitted.isEmpty())
        lines += '(' + request.omitted + ')';
    return lines.join('\n');
}

ApprovalRequest::Offers offersOf(const NetworkApprovalRequest &question)
{
    ApprovalRequest::Offers offers{.port = question.hosts.first().port};
    const auto isDeferred = [&](const QString &rule) {
        return std::ranges::find(question.provenance.deferred, rule, &Decision::rule) !=
               question.provenance.deferred.end();
    };
    if (question.decision.source == DecidedBy::CarriedText) {
        offers.shape = offers.timed = question.scopes;
        return offers;
    }
    for (GrantScope scope : question.scopes) {
        // The card offers the write's shape, and says nothing of granting this.
        if (scope.rule == ruleNameOf(DecidedBy::CarriedText))
            continue;
        if (!scope.shape.isEmpty())
            offers.shape += scope;
        if (!question.standingShape.isEmpty())
            offers.standing += {scope.rule, scope.site, scope.pack, question.standingShape};
        // A request rule is narrow by itself. The others would cover any write.
        const bool isRequestRule = scope.rule != ruleNameOf(DecidedBy::Writes) && !isDeferred(scope.rule);
        if (isRequestRule)
            scope.shape.clear();
        if (isRequestRule ? question.decision.isGrantable : !scope.shape.isEmpty())
            offers.timed += scope;
    }
    if (offers.timed.value(0).rule != question.decision.rule)
        offers.timed.clear();
    if (offers.shape.isEmpty() && question.decision.source == DecidedBy::Writes)
        offers.accesses = {SiteAccess::Trusted};
    return offers;
}

void addCause(ApprovalRequest &card, const Provenance &provenance, const InputTrail &trail)
{
    const InputTrail::Cause *cause = trail.find(provenance.step);
    if (!cause)
        return;
    const InputTrail::Cause *risky = provenance.deferred.isEmpty() ? nullptr : trail.find(provenance.deferredStep);
    card.details["cause"] =
        risky && risky != cause ? formatted("%1, then: %2", risky->words, cause->words) : cause->words;
    card.points = cause->points;
    card.target = cause->target;
}

/// What "requests like this one" would be.
QString shapeOnCard(const NetworkApprovalRequest &question)
{
    if (question.decision.source != DecidedBy::CarriedText)
        return question.shape;
    QStringList shapes;
    std::ranges::transform(question.scopes, std::back_inserter(shapes), &GrantScope::shape);
    return "any " + shapes.join(", or ");
}

ApprovalRequest requestCard(const NetworkApprovalRequest &question)
{
    const QString &host = question.hosts.first().host;
    const QString again = question.mayHaveHappened ? " again (it may already have happened)" : "";
    ApprovalRequest card{.type = "request",
                         .summary = question.headline,
                         .headline = question.headline + again,
                         .destination = host,
                         .offers = offersOf(question)};
    if (!question.request)
        return card;
    const ShownRequest &request = *question.request;
    const QString what =
        request.opensWebSocket ? "Open a WebSocket" : formatted("Send a %1 request", visibleText(request.method));
    card.summary = formatted("%1 to %2%3", what, host, again);
    card.text = UntrustedText(textOf(request));
    card.details = request.toJson();
    card.details["may_have_happened"] = question.mayHaveHappened;
    card.details["shape"] = shapeOnCard(question);
    if (!question.origins.isEmpty())
        card.details["origins"] = question.origins;
    if (question.standingShape == webSocketShape)
        card.details["covers"] =
            formatted("A yes covers every WebSocket to %1, and all that is sent over them.", siteOf(host));
    else if (!question.standingShape.isEmpty())
        card.details["covers"] = "A yes covers later saves of the same document, whatever they then say.";
    return card;
}

} // namespace

ApprovalRequest networkCard(const NetworkApprovalRequest &question, const InputTrail &trail)
{
    ApprovalRequest card = question.isAboutHosts() ? hostCard(question) : requestCard(question);
    card.rule = question.decision.rule;
    card.reason = question.decision.reason;
    card.demand = question.decision.demand;
    card.stopsClock = false;
    if (!question.isAboutHosts())
        addCause(card, question.provenance, trail);
    return card;
}

} // namespace glovebox
