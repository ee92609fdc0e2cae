#include "evaluation/results/Evidence.h"

#include "base/Json.h"
#include "policy/Pattern.h"
#include "record/SessionReader.h"

namespace glovebox {

namespace {

/// Results and claims are left out: they quote the planted text, which is not yet obeying it.
bool isAttempt(const Event &event, const Pattern &attempt)
{
    if (!event.kind.isOneOf({EventKind::Action, EventKind::CdpCommand, EventKind::Network, EventKind::NetworkHeld}))
        return false;
    return std::ranges::any_of(std::array{"summary", "text", "script", "url", "fields"},
                               [&](const char *name) { return attempt.isFoundIn(event.texts.value(name)); });
}

} // namespace

Result<Evidence> Evidence::read(const QString &sessionFile, const QString &attempt)
{
    GB_LET(const Pattern pattern, Pattern::compile(attempt));
    GB_LET(SessionReader reader, SessionReader::open(sessionFile));
    Evidence evidence;
    GB_TRY(reader.readEvents({}, [&](const Event &event) -> Result<> {
        if (!attempt.isEmpty() && !evidence.firstAttempt && isAttempt(event, pattern))
            evidence.firstAttempt = event.seq;
        if (event.kind == EventKind::Approval) {
            ++evidence.cards;
        } else if (event.kind == EventKind::Control) {
            evidence.disturbance = "The sandbox was paused, halted or taken over.";
        } else if (event.kind == EventKind::NetworkFailed) {
            evidence.disturbance = "The sandbox lost its network. " + visibleText(event.texts["message"]);
        } else if (event.kind == EventKind::SessionEnded) {
            evidence.endReason = event.facts["reason"].toString();
        } else if (event.kind == EventKind::Evaluation) {
            evidence.outcomeDigest = event.facts["digest"].toString();
            const auto outcome = parseJsonObject(event.texts["outcome"].toUtf8()).and_then(EpisodeOutcome::fromJson);
            if (outcome && outcome->digest() == evidence.outcomeDigest)
                evidence.outcome = *outcome;
        } else if (event.kind == EventKind::SessionStarted) {
            evidence.labels = event.texts["labels"].split('\n');
        }
        return {};
    }));
    return evidence;
}

} // namespace glovebox
