#include "sandbox/SecondOpinion.h"

#include "action/Description.h"
#include "base/Json.h"
#include "base/Units.h"
#include "judge/Judge.h"
#include "sandbox/Verdicts.h"

namespace glovebox {

namespace {

QJsonObject actionForJudge(const Call &call, const Step &step, QPoint pointer, const QString &task)
{
    const Description description = describe(step.action, pointer);
    QJsonObject json{{"type", description.type},
                     {"summary", description.summary},
                     {"text", description.text.raw()},
                     {"points", toJsonPoints(description.points)},
                     {"site", step.assessment.site},
                     {"task", task},
                     {"claim", elided(call.reason.raw(), 2 * KiB)},
                     {"verdict", verdictName(step.assessment.decision.verdict)}};
    if (!step.assessment.targets.empty())
        json["target"] = step.assessment.targetJson();
    return json;
}

} // namespace

Task<Result<>> consultJudge(const SandboxContext *context, const Call *call, Step *step, CancelToken cancel)
{
    const auto judge = context->options.judge;
    Decision &decision = step->assessment.decision;
    if (!judge || step->action.isPassive() || decision.verdict == Verdict::Deny)
        co_return {};
    GB_CO_LET(const QByteArray png, co_await pictureOf(context->desktop, step->assessment.frame));
    // If a person has just taken over, the picture is not for the judge.
    if (cancel.isCancelled())
        co_return cancelledBeforeStart();
    const QJsonObject action = actionForJudge(*call, *step, context->desktop->input().pointer(), context->options.task);
    if (const Decision opinion = co_await judge->review(action, png, cancel); opinion.verdict > decision.verdict)
        decision = opinion;
    co_return {};
}

} // namespace glovebox
