#include "sandbox/actions/ExternalReview.h"

#include "action/Description.h"
#include "base/Json.h"
#include "base/Units.h"
#include "reviewer/ExternalReviewer.h"
#include "sandbox/Verdicts.h"

namespace glovebox {

namespace {

QJsonObject actionForReviewer(const Call &call, const Step &step, QPoint pointer, const QString &task)
{
    const Description description = describe(step.action, pointer);
    QJsonObject json{{"type", description.type},
                     {"summary", description.summary},
                     {"text", description.text.raw()},
                     {"points", toJsonPoints(description.points)},
                     {"site", step.seen.site},
                     {"task", task},
                     {"claim", elided(call.reason.raw(), 2 * KiB)},
                     {"verdict", verdictName(step.evaluation.decision.verdict)}};
    if (!step.seen.targets.empty())
        json["target"] = step.seen.targetJson();
    return json;
}

} // namespace

Task<Result<std::optional<Decision>>> consultReviewer(const SandboxContext *context, const Call *call, const Step *step,
                                                      CancelToken cancel)
{
    const auto reviewer = context->options.reviewer;
    if (!reviewer || step->action.isPassive() || step->evaluation.decision.verdict == Verdict::Deny)
        co_return std::nullopt;
    GB_CO_LET(const QByteArray png, co_await pictureOf(context->desktop, step->seen.frame));
    // If a person has just taken over, the screenshot is not for the reviewer.
    if (cancel.isCancelled())
        co_return cancelledBeforeStart();
    const QJsonObject action =
        actionForReviewer(*call, *step, context->desktop->input().pointer(), context->options.task);
    co_return co_await reviewer->review(action, png, cancel);
}

} // namespace glovebox
