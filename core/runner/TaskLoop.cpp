#include "runner/TaskLoop.h"

namespace glovebox {

namespace {

constexpr qsizetype maxWordsLength = 100'000;

QString statusOf(const Result<Reply> &last)
{
    if (last)
        return last->kind == Reply::Kind::Answers ? "answered" : last->kind == Reply::Kind::Asks ? "asks" : "gave_up";
    static const QMap<ErrorKind, QString> names{
        {ErrorKind::Cancelled, "stopped"}, {ErrorKind::TimedOut, "limit"}, {ErrorKind::Refused, "refused"}};
    return names.value(last.error().kind, "failed");
}

} // namespace

TaskLoop::TaskLoop(Model model, TaskLimits limits, ModelService *service, SandboxClient *sandbox, Listener listener)
    : m_model(std::move(model)),
      m_service(service),
      m_sandbox(sandbox),
      m_listener(std::move(listener)),
      m_budget(limits, m_model)
{
}

void TaskLoop::say(const QString &text)
{
    m_unheard += text;
    m_isWanted = true;
    // What waits for the person would otherwise keep their words from the model.
    if (m_budget.isWaitingForPerson())
        m_withdraw.cancel();
    report("said", {{"text", text}});
    m_spoken.notify();
}

void TaskLoop::stop()
{
    if (m_isWorking || m_isWanted)
        m_stop.cancel();
    m_withdraw.cancel();
    // Work that has yet to begin still says that it was stopped.
    m_isWanted = m_isWanted && !m_isWorking;
}

Task<> TaskLoop::serve(CancelToken over)
{
    while (co_await m_spoken.waitUntil([this] { return m_isWanted && !m_unheard.isEmpty(); }, noTimeout, over)) {
        m_isWanted = false;
        m_isWorking = true;
        m_unreadableInARow = 0;
        m_budget.renew();
        report("working", {});
        const Result<Reply> last = co_await work();
        m_isWorking = false;
        m_isWanted = m_isWanted && !m_unheard.isEmpty();
        m_stop = {};
        co_await conclude(last);
    }
}

Task<Result<Reply>> TaskLoop::work()
{
    GB_CO_TRY(co_await meetSandbox());
    while (true) {
        GB_CO_TRY(co_await hearPerson());
        GB_CO_TRY(m_budget.check());
        GB_CO_LET(const Reply reply, co_await askModel());
        const bool isLast = reply.kind != Reply::Kind::Acts && reply.kind != Reply::Kind::Unreadable;
        if (m_unheard.isEmpty() && (!isLast || !reply.calls.isEmpty())) {
            const QString deeds = elided(reply.deeds.join(", "), 200);
            report("step", {{"text", reply.words}, {"actions", deeds}});
            GB_CO_TRY(co_await record(reply.words));
        }
        // The model has not heard what the person said meanwhile, which may have been "not that one".
        if (!m_unheard.isEmpty())
            continue;
        GB_CO_TRY(co_await carryOut(reply));
        if (isLast && m_unheard.isEmpty())
            co_return reply;
    }
}

Task<Result<>> TaskLoop::meetSandbox()
{
    if (m_protocol)
        co_return {};
    GB_CO_LET(const SandboxOffer offer, co_await m_sandbox->describe(m_stop));
    GB_CO_LET(m_protocol, protocolFor({m_model, offer, m_sandbox}));
    m_history = std::make_unique<History>(m_protocol.get(), m_model.context, m_model.pictures);
    co_return {};
}

Task<Result<>> TaskLoop::hearPerson()
{
    if (m_unheard.isEmpty())
        co_return {};
    const QString said = std::exchange(m_unheard, {}).join("\n\n");
    const Result<QString> png = co_await m_protocol->look(m_stop);
    m_history->add({.items = {m_protocol->userItem(said, png.value_or(QString()))}, .said = said});
    GB_CO_TRY(png);
    co_return {};
}

Task<Result<Reply>> TaskLoop::askModel()
{
    const auto onRetry = [this](const QString &note) { report("note", {{"text", note}}); };
    Result<QJsonObject> answer;
    do {
        answer = co_await m_service->ask(m_protocol->request(m_history->items()), m_budget.timeLeft(), m_stop, onRetry);
    } while (!answer && answer.error().kind == ErrorKind::BadInput && m_history->shorten());
    m_hasOutage = !answer;
    if (!answer)
        co_return answer.error().kind == ErrorKind::TimedOut ? m_budget.timeIsUp() : Failure(answer.error());
    GB_CO_LET(Reply reply, m_protocol->read(*answer));
    reply.words = elided(reply.words, maxWordsLength);
    if (reply.kind == Reply::Kind::Answers && reply.words.isEmpty() && reply.calls.isEmpty())
        reply = {.kind = Reply::Kind::Unreadable,
                 .problem = "Your reply was empty. Go on, or say how it ended.",
                 .tokens = reply.tokens};
    ++m_steps;
    m_history->noteCounted(reply.tokens.input);
    m_budget.countStep(reply.tokens);
    m_total.add(reply.tokens, m_model.price);
    Spending unrecorded = m_unrecorded.value_or(Spending());
    unrecorded.add(reply.tokens, m_model.price);
    m_unrecorded = unrecorded;
    co_return reply;
}

Task<Result<>> TaskLoop::record(QString words)
{
    GB_CO_LET(const QJsonObject outcome,
              co_await m_sandbox->useTool("record_context", claimOf("message", words), m_stop));
    if (outcome["status"] == "done")
        m_unrecorded.reset();
    co_return {};
}

Task<Result<>> TaskLoop::carryOut(Reply reply)
{
    constexpr int maxUnreadable = 3;
    History::Step step{reply.items, formatted("(%1) %2", reply.deeds.join(", "), reply.words)};
    const auto tell = [this](const QString &text) { return m_protocol->userItem("[Glovebox] " + text, {}); };
    Result<SandboxClient::Acted> acted;
    m_withdraw = m_stop.isCancelled() ? m_stop : CancelToken();
    if (!reply.calls.isEmpty())
        acted = co_await m_protocol->perform(reply.calls, m_withdraw);
    if (acted && acted->endsConversation) {
        acted =
            failure(ErrorKind::Refused, "The model asked for a confirmation, and did not get it. %1", acted->problem);
    } else if (acted && reply.kind == Reply::Kind::Unreadable) {
        acted->problem = "Nothing was done. " + reply.problem;
        acted->replies = {tell(acted->problem)};
    }
    if (!acted) {
        // No API takes a call without its result.
        step.note = formatted("Your step %1 did not finish. %2", elided(step.note, 500), acted.error().message);
        m_history->add({{tell(step.note)}, step.note});
        if (acted.error().kind == ErrorKind::Cancelled && !m_stop.isCancelled())
            co_return {};
        if (acted.error().kind != ErrorKind::BadInput)
            co_return Failure(acted.error());
    } else if (!reply.items.isEmpty() || !acted->replies.isEmpty()) {
        for (const auto &item : std::as_const(acted->replies))
            step.items += item;
        m_history->add(step);
    }
    const QString problem = acted ? acted->problem : acted.error().message;
    if (!problem.isEmpty())
        report("note", {{"text", problem}});
    m_unreadableInARow = !acted || reply.kind == Reply::Kind::Unreadable ? m_unreadableInARow + 1 : 0;
    if (m_unreadableInARow == maxUnreadable) {
        co_return failure("The model's last %1 replies could not be read.%2", maxUnreadable,
                          m_model.needsKey() ? QString() : formatted(" Is %1 its grammar?", m_model.grammar));
    }
    co_return {};
}

Task<> TaskLoop::conclude(Result<Reply> last)
{
    const QString text = last ? last->words : last.error().message;
    co_await m_sandbox->conclude(claimOf("outcome", text));
    m_unrecorded.reset();
    QJsonObject ending{{"status", statusOf(last)}, {"text", text}};
    if (std::exchange(m_hasOutage, false) && ending["status"] == "failed")
        ending["outage"] = true;
    report("ended", ending);
}

QJsonObject TaskLoop::claimOf(const QString &kind, const QString &text) const
{
    QJsonObject claim{{"kind", kind}, {"text", text}};
    if (m_unrecorded) {
        QJsonObject usage = m_unrecorded->toJson();
        usage["model"] = m_model.name;
        claim["usage"] = usage;
    }
    return claim;
}

void TaskLoop::report(const QString &event, QJsonObject fields) const
{
    fields["event"] = event;
    fields["steps"] = m_steps;
    if (m_steps > 0)
        fields["usage"] = m_total.toJson();
    m_listener(fields);
}

} // namespace glovebox
