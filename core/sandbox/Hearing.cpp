#include "sandbox/Hearing.h"

#include "ocr/ScreenReader.h"
#include "sandbox/ApprovalService.h"
#include "sandbox/Binding.h"
#include "sandbox/SecondOpinion.h"
#include "sandbox/Verdicts.h"

namespace glovebox {

namespace {

Scene sceneOf(const Assessment &assessment)
{
    Scene scene{.frame = assessment.frame, .usesFocus = assessment.aim.usesFocus};
    for (const Target &target : assessment.targets) {
        if (!target.bounds.isEmpty())
            scene.targets += target.bounds;
    }
    for (const QPoint point : assessment.aim.presses + assessment.aim.releases)
        scene.targets += QRect(point - QPoint(8, 8), QSize(17, 17));
    return scene;
}

/// What shows without comparing pixels.
std::optional<QString> changeBetween(const Assessment &seen, const Assessment &now)
{
    if (seen.site != now.site)
        return "The browser shows another site than when you were asked.";
    if (seen.aim.usesFocus && seen.focus.window != 0 && now.focus.window != 0 && seen.focus.window != now.focus.window)
        return "Another window has the keyboard than when you were asked.";
    return std::nullopt;
}

} // namespace

Task<Result<std::shared_ptr<const Approval>>> Hearing::hold(std::shared_ptr<CallRun> run, Step *step)
{
    constexpr int mostRounds = 4;
    QString again;
    for (int round = 0; round < mostRounds; ++round) {
        GB_CO_LET(const auto approval, co_await ask(run, step, again));
        GB_CO_LET(const auto change, co_await recheck(run, step));
        if (!change)
            co_return approval;
        again = *change;
    }
    co_return failure(ErrorKind::Refused, "Not performed: the screen changed each time that a person approved it.");
}

void Hearing::withdrawAll(const QString &why)
{
    for (const QString &request : std::exchange(m_open, {}))
        m_context->approvals->cancel(request, why);
}

Task<Result<std::shared_ptr<const Approval>>> Hearing::ask(std::shared_ptr<CallRun> run, const Step *step,
                                                           QString again)
{
    ApprovalRequest card = actionCard(run->call, *step, m_context->desktop->input().pointer());
    card.again = again;
    GB_CO_LET(card.png, co_await pictureOf(m_context->desktop, step->assessment.frame));
    if (run->stop.isCancelled())
        co_return cancelledBeforeStart();

    QString id;
    const auto onRaised = [&](const std::shared_ptr<const Approval> &approval) {
        m_queue->hold(run, approval);
        m_open += id = approval->id;
    };
    const ApprovalService::Waiter waiter{run->stop, "The call was cancelled.", onRaised,
                                         [&] { return m_queue->takeTurn(run); }};
    auto approval = co_await ApprovalService(m_context).request(card, step->seq, waiter);
    m_open.removeOne(id);
    co_return approval;
}

Task<Result<std::optional<QString>>> Hearing::recheck(std::shared_ptr<CallRun> run, Step *step)
{
    const Assessment seen = step->assessment;
    GB_CO_LET(const Assessment now, co_await m_assessor->assess(step->action, true));
    Decision decision = now.decision;
    if (step->cargo && decision.verdict != Verdict::Deny)
        decision = co_await judgeCargo(m_context, &*step->cargo);

    std::optional<QString> change;
    if (decision.verdict != Verdict::Deny && !seen.frame.isNull()) {
        change = changeBetween(seen, now);
        // Last, so that as little time as can be lies between this look and the input.
        if (!change) {
            GB_CO_LET(change, co_await changeOnScreen(seen));
        }
    }
    if (change) {
        GB_CO_LET(step->assessment, co_await m_assessor->assess(step->action, true));
        GB_CO_TRY(co_await consultJudge(m_context, &run->call, step, run->stop));
        decision = step->assessment.decision;
        // A target that has turned harmless is still not what was approved.
        if (decision.verdict == Verdict::Allow) {
            step->assessment.decision = seen.decision;
            step->assessment.targetDecides = seen.targetDecides;
        }
    }
    if (decision.verdict == Verdict::Deny) {
        GB_CO_TRY(co_await m_context->log->append(verdictEvent(decision, step->seq)));
        co_return refusedByPolicy(decision);
    }
    co_return change;
}

Task<Result<std::optional<QString>>> Hearing::changeOnScreen(Assessment seen)
{
    GB_CO_LET(const QImage frame, co_await m_context->desktop->screen().freshFrame());
    if (frame == seen.frame)
        co_return std::nullopt;
    co_return co_await m_context->reader->run(
        [scene = sceneOf(seen), frame](TextReader &reader) { return changeSince(reader, scene, frame); });
}

} // namespace glovebox
