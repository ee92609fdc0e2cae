#include "sandbox/control/TakeoverController.h"

#include "action/PersonInput.h"
#include "sandbox/network/SandboxNetwork.h"

namespace glovebox {

TakeoverController::TakeoverController(SandboxContext *context, CallQueue *calls, ActionPipeline *pipeline)
    : m_context(context), m_calls(calls), m_pipeline(pipeline)
{
    connect(m_context->control.get(), &ControlState::changed, this, &TakeoverController::follow);
}

Task<Result<>> TakeoverController::giveInput(QJsonArray events)
{
    if (!m_context->control->isPrivate())
        co_return failure(ErrorKind::Refused, "Take the sandbox over first.");
    GB_CO_LET(const std::vector<Gesture> gestures, parsePersonInput(events, m_context->desktop->viewport().screen));
    const auto gap = co_await m_calls->takeGap();
    const CancelToken takeover = m_takeover;
    const auto desktop = m_context->desktop;
    InputDriver &input = desktop->input();
    const auto send = [&input]<typename Kind>(const Kind &one) -> std::optional<Task<Result<>>> {
        if constexpr (requires { input.perform(one); })
            return input.perform(one);
        else
            return std::nullopt;
    };
    co_await input.begin(desktop->viewport().screen, takeover);
    for (const Gesture &gesture : gestures) {
        if (takeover.isCancelled() || !m_context->control->isPrivate())
            break;
        if (auto sending = std::visit(send, gesture))
            GB_CO_TRY(co_await *sending);
    }
    co_return {};
}

void TakeoverController::follow()
{
    if (std::exchange(m_halted, m_context->control->isHalted()) != m_halted)
        followHalt();
    if (m_holder != m_context->control->holder())
        followHolder();
}

void TakeoverController::followHalt()
{
    record(m_halted ? "halted" : m_context->control->holderName(), {});
    if (m_context->network)
        m_context->network->setSuspended(m_halted);
    if (!m_halted)
        return;
    m_context->approvals->cancelAll("A person stopped everything.");
    m_calls->interrupt();
    Q_EMIT inputAbandoned();
}

void TakeoverController::followHolder()
{
    const ControlState &control = *m_context->control;
    const bool wasTakenOver = std::exchange(m_holder, control.holder()) == ControlState::Holder::Person;
    record(control.holderName(), control.change().note);
    if (control.isPrivate()) {
        m_takeover = {};
        m_pipeline->withdrawRequests("A person took over.");
        m_calls->interrupt();
    }
    if (wasTakenOver) {
        m_takeover.cancel();
        const QString &note = control.change().note;
        m_pipeline->noteDesktopChanged(
            "A person took over the desktop and has handed it back, so the screen may have changed." +
            (note.isEmpty() ? QString() : " Their note: " + note));
    }
    if (wasTakenOver || control.isPrivate())
        Q_EMIT inputAbandoned();
    m_calls->setPaused(m_holder == ControlState::Holder::Agent ? QString()
                       : control.isPrivate()                   ? "a person has taken over the desktop"
                                                               : "the sandbox is paused");
}

void TakeoverController::record(const QString &state, const QString &note)
{
    // Stopping must work when the log does not, so nothing waits for this.
    if (const auto log = m_context->log) {
        detach(log->append({.kind = EventKind::Control,
                            .facts = {{"state", state}, {"by", m_context->control->change().by.name()}},
                            .texts = {{"note", note}}}));
    }
}

} // namespace glovebox
