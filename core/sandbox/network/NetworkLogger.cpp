#include "sandbox/network/NetworkLogger.h"

#include "base/Json.h"
#include "base/Units.h"
#include "sandbox/recording/Recorder.h"

namespace glovebox {

namespace {

/// Its path can hold what was typed as well as its fields can.
ShownRequest withoutContent(ShownRequest request)
{
    request.url = request.url.section('/', 0, 2) + '/';
    request.fields.clear();
    request.omitted = "A person had taken over, so the path and the fields are not recorded.";
    return request;
}

/// Moves what the guest chose out of the facts, so that it can be removed from a log.
Event eventWithTexts(EventKind::Known kind, QJsonObject facts)
{
    Event event{kind};
    for (const char *name : {"host", "method", "url", "fields", "omitted", "reason", "error", "headline", "shape"}) {
        if (const QJsonValue value = facts.take(name); !value.isUndefined())
            event.texts[name] = value.isString() ? value.toString() : QString::fromUtf8(toJson(value));
    }
    event.facts = facts;
    return event;
}

} // namespace

bool NetworkLogger::isPrivateAt(const QString &host) const
{
    const auto context = m_context.lock();
    return !context || context->control->wasPrivateSince(uptime()) || uptime() < m_privateHosts.value(host);
}

Provenance NetworkLogger::provenance(const Endpoint &endpoint) const
{
    const auto context = m_context.lock();
    if (!context)
        return {};
    Provenance provenance = context->trail.provenance();
    // A person's own keys are not followed.
    if (isPrivateAt(endpoint.host))
        return {.deferred = provenance.deferred,
                .refusedShapes = provenance.refusedShapes,
                .deferredStep = provenance.deferredStep,
                .isPrivate = true};
    provenance.task = context->options.task;
    return provenance;
}

LogPlace NetworkLogger::placeOf(qint64 attempt) const
{
    const auto context = m_context.lock();
    return {context ? context->id : QString(), m_events.value(attempt), m_privateAttempts.contains(attempt)};
}

void NetworkLogger::addOrigins(const QJsonArray &notes, Event &event) const
{
    const auto context = m_context.lock();
    if (!context || notes.isEmpty())
        return;
    QJsonArray sources;
    for (const QJsonValue note : notes) {
        if (note["session"] == context->id && !sources.contains(note["event"]))
            sources += note["event"];
    }
    event.facts["sources"] = sources;
    event.texts["origins"] = QString::fromUtf8(toJson(notes));
}

Circumstances NetworkLogger::circumstancesOf(const Endpoint &endpoint, const Provenance &provenance) const
{
    const auto context = m_context.lock();
    if (!context)
        return {};
    const InputTrail::Cause *allowed = context->trail.allowedCauseAt(endpoint.host);
    return {.isProvoked = provenance.followsInput,
            .isSubmitted = provenance.isSubmitted,
            .deferred = provenance.deferred,
            .isDeferredFresh = provenance.isDeferredFresh,
            .refusedShapes = provenance.refusedShapes,
            .cover = allowed && allowed->seq == provenance.step ? allowed->cover : Circumstances::Cover::None,
            .grants = context->grants->scopes()};
}

void NetworkLogger::noteAdmitted(const Request &request, const Provenance &provenance, const Evaluation &evaluation)
{
    const auto context = m_context.lock();
    if (!context)
        return;
    InputTrail &trail = context->trail;
    trail.noteSent(request.fields);
    if (evaluation.answersDeferred)
        trail.noteDeferredAllowed(provenance.deferredStep);
    if (const auto *allowed = evaluation.usesCover ? trail.allowedCauseAt(request.endpoint.host) : nullptr) {
        m_spentCover = allowed->approval;
        trail.spend(allowed);
    }
    for (const GrantScope &scope : evaluation.usedGrants)
        context->grants->countUse(scope);
}

void NetworkLogger::addAuthority(const ConnectionRecord &attempt, QJsonObject &facts)
{
    const auto context = m_context.lock();
    if (!context || !attempt.write || attempt.decision.verdict != Verdict::Allow)
        return;
    const Write &write = *attempt.write;
    const auto grant = context->grants->find(context->grants->covering(write.usedGrants.value(0)));
    if (attempt.answer) {
        facts["by"] = attempt.answer->by;
    } else if (write.wasCovered && m_spentCover) {
        facts["request"] = m_spentCover->id;
        facts["by"] = m_spentCover->decidedBy.name();
    } else if (grant) {
        facts["grant"] = grant->id;
        facts["by"] = grant->by.name();
    } else if (!write.trustedBy.isEmpty()) {
        facts["by"] = write.trustedBy;
    }
}

Task<Result<qint64>> NetworkLogger::append(Event event)
{
    const auto context = m_context.lock();
    if (!context)
        co_return failure("The sandbox has ended.");
    co_return co_await context->log->append(std::move(event));
}

Task<Result<>> NetworkLogger::record(ConnectionRecord attempt)
{
    const auto self = shared_from_this();
    const auto context = m_context.lock();
    // A request that was held during a takeover may be let through after it.
    const bool isPrivate =
        attempt.request && (m_privateRequests.removeOne(attempt.request->url) || isPrivateAt(attempt.endpoint.host));
    if (isPrivate)
        attempt.request = withoutContent(*attempt.request);
    if (isPrivate && attempt.write) {
        attempt.write->headline = "A person sent something to " + attempt.endpoint.host;
        attempt.write->shape.clear();
    }
    if (context && context->recorder)
        context->recorder->notePasswords(attempt.passwords);
    Event event = eventWithTexts(EventKind::Network, attempt.toJson());
    if (isPrivate)
        event.facts["private"] = true;
    else
        addOrigins(attempt.origins, event);
    addAuthority(attempt, event.facts);
    event.texts["summary"] = attempt.request ? attempt.request->method + ' ' + attempt.request->url
                                             : attempt.protocol + ' ' + attempt.endpoint.toString();
    GB_CO_LET(const qint64 seq, co_await append(event));
    if (attempt.decision.verdict == Verdict::Allow)
        m_failure.clear();
    if (attempt.body && !isPrivate && context)
        context->recorder->recordBody(*attempt.body, seq);
    if (attempt.decision.verdict == Verdict::Allow)
        m_events[attempt.number] = seq;
    if (attempt.decision.verdict == Verdict::Allow && isPrivate)
        m_privateAttempts += attempt.number;
    m_activity.add(attempt);
    co_return {};
}

Task<Result<>> NetworkLogger::record(ConnectionOutcome outcome)
{
    Event event = eventWithTexts(EventKind::NetworkResult, outcome.toJson());
    const QString status = outcome.status == 0 ? outcome.error : formatted("%1 %2", outcome.status, outcome.error);
    event.texts["summary"] = formatted("%1 sent, %2 received  %3", describeSize(outcome.bytesSent),
                                       describeSize(outcome.bytesReceived), status)
                                 .trimmed();
    event.action = m_events.take(outcome.number);
    m_activity.add(outcome);
    // The reply to a private request may repeat it.
    const bool isPrivate = m_privateAttempts.remove(outcome.number);
    if (const auto context = m_context.lock(); context && outcome.body && !isPrivate)
        context->recorder->recordBody(*outcome.body, event.action);
    GB_CO_TRY(co_await append(event));
    co_return {};
}

void NetworkLogger::networkFailed(const QString &message)
{
    if (std::exchange(m_failure, message) != message)
        detach(append({.kind = EventKind::NetworkFailed, .texts = {{"message", message}}}));
    m_activity.touch();
}

} // namespace glovebox
