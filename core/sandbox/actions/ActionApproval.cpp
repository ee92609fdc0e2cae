#include "sandbox/actions/ActionApproval.h"

#include "ocr/ScreenReader.h"
#include "sandbox/ApprovalService.h"
#include "sandbox/Verdicts.h"
#include "sandbox/observe/ScreenCheck.h"

namespace glovebox {

namespace {

ApprovedScreen approvedScreenOf(const Observation &seen)
{
    ApprovedScreen scene{.frame = seen.frame, .usesFocus = seen.aim.usesFocus};
    for (const Target &target : seen.targets) {
        if (!target.bounds.isEmpty())
            scene.targets += target.bounds;
    }
    for (const QPoint point : seen.aim.presses + seen.aim.releases)
        scene.targets += QRect(point - QPoint(8, 8), QSize(17, 17));
    return scene;
}

} // namespace

void ActionApproval::withdrawAll(const QString &why)
{
    for (const QString &request : std::exchange(m_open, {}))
        m_context->approvals->cancel(request, why);
}

Task<Result<std::shared_ptr<const Approval>>> ActionApproval::ask(std::shared_ptr<PendingCall> run, const Step *step,
                                                                  QString again)
{
    ApprovalRequest card = actionCard(run->call, *step, m_context->desktop->input().pointer());
    card.again = again;
    GB_CO_LET(card.png, co_await pictureOf(m_context->desktop, step->seen.frame));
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

Task<Result<std::optional<QString>>> ActionApproval::changeSince(const Observation *seen, const Observation *now)
{
    if (seen->frame.isNull())
        co_return std::nullopt;
    if (seen->site != now->site)
        co_return QString("The browser shows another site than when you were asked.");
    if (seen->aim.usesFocus && seen->focus.window != 0 && now->focus.window != 0 &&
        seen->focus.window != now->focus.window)
        co_return QString("Another window has the keyboard than when you were asked.");
    GB_CO_LET(const QImage frame, co_await m_context->desktop->screen().freshFrame());
    if (frame == seen->frame)
        co_return std::nullopt;
    co_return co_await m_context->reader->run([approved = approvedScreenOf(*seen), frame](TextReader &reader) {
        return glovebox::changeSince(reader, approved, frame);
    });
}

} // namespace glovebox
