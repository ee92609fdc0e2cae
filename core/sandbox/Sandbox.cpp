#include "sandbox/Sandbox.h"

#include "approval/StandIn.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Version.h"
#include "sandbox/network/SandboxNetwork.h"
#include "sandbox/recording/Recorder.h"
#include "sandbox/recording/SessionLogFactory.h"

#include <unistd.h>

namespace glovebox {

Sandbox::Sandbox(QString id, SandboxOptions options, SandboxServices services)
    : m_services(std::move(services)),
      m_context(std::make_shared<SandboxContext>(
          SandboxContext{std::move(id), std::move(options), m_services.reader, m_services.secrets})),
      m_vm(m_context, m_services.engine, m_services.launcher, m_services.ownAddresses),
      m_calls([this](std::shared_ptr<PendingCall> run) { return runCall(std::move(run)); }, m_context->approvals.get()),
      m_pipeline(m_context.get(), &m_calls),
      m_time(m_context.get(), &m_calls, &m_pipeline),
      m_takeover(m_context.get(), &m_calls, &m_pipeline),
      m_checkpoints(m_context.get(), &m_vm, &m_calls, &m_pipeline)
{
    const auto endFor = [this](const QString &reason, const QString &message) { detach(end({reason, message})); };
    connect(&m_time, &TimeLimits::ranOut, this, endFor);
    connect(&m_vm, &SandboxVm::lost, this, endFor);
    connect(&m_vm, &SandboxVm::sampled, this, &Sandbox::changed);
    connect(m_context->approvals.get(), &ApprovalQueue::changed, this, &Sandbox::changed);
    connect(&m_checkpoints, &Checkpoints::changed, this, &Sandbox::changed);
    connect(&m_time, &TimeLimits::inputAbandoned, this, [this] { detach(releaseInput()); });
    connect(&m_takeover, &TakeoverController::inputAbandoned, this, [this] { detach(releaseInput()); });
    connect(m_context->control.get(), &ControlState::changed, this, &Sandbox::changed);
}

Viewport Sandbox::viewport() const
{
    const SandboxOptions &options = m_context->options;
    return m_context->desktop ? m_context->desktop->viewport() : Viewport::of(options.screen, options.largestPicture);
}

QJsonObject Sandbox::toJson() const
{
    static const QStringList stateNames{"reserved", "starting", "running", "stopping", "ended"};
    const SandboxOptions &options = m_context->options;
    QJsonObject json{{"id", id()},
                     {"state", stateNames[static_cast<int>(m_state)]},
                     {"template", options.templateName},
                     {"policy", options.policy->name()},
                     {"task", options.task},
                     {"labels", QJsonArray::fromStringList(options.labels)},
                     {"created", m_created},
                     {"screen", describeDimensions(viewport().screen)},
                     {"picture", describeDimensions(viewport().picture)},
                     {"memory", options.policy->limits().memory},
                     {"cpus", options.policy->limits().cpus},
                     {"actions", m_pipeline.actionCount()},
                     {"outcomes", m_context->outcomes},
                     {"control", m_context->control->holderName()},
                     {"control_reason", m_context->control->holder() == ControlState::Holder::Nobody
                                            ? m_context->control->change().note
                                            : QString()},
                     {"unattended", options.unattended},
                     {"collects_downloads", hasShutdownHook()},
                     {"held", m_context->approvals->pendingCount()},
                     {"awaits_person", m_context->approvals->stopsClock()},
                     {"pid", qint64(getpid())}};
    m_vm.describe(json);
    m_checkpoints.describe(json);
    if (m_state == State::Starting) {
        json["step"] = m_progress.step;
        json["fraction"] = m_progress.fraction;
    }
    return json;
}

void Sandbox::forkFrom(ForkOrigin origin)
{
    m_pipeline.noteDesktopChanged({}, origin.checkpoint.memory);
    m_vm.setOrigin(std::move(origin));
}

void Sandbox::start()
{
    if (m_state == State::Reserved)
        detach(boot());
}

Task<Result<>> Sandbox::waitUntilRunning(CancelToken cancel)
{
    start();
    const auto isDecided = [this] { return m_state == State::Running || m_state == State::Ended; };
    if (!co_await m_stateChanged.waitUntil(isDecided, noTimeout, cancel))
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    co_return m_state == State::Running ? Result<>() : endedError();
}

Task<> Sandbox::end(Ending ending)
{
    m_endRequests += ending.reason;
    if (m_state >= State::Stopping) {
        co_await m_stateChanged.waitUntil([this] { return m_state == State::Ended; });
        co_return;
    }
    const bool wasRunning = m_state == State::Running;
    m_ending = std::move(ending);
    setState(State::Stopping);
    m_time.stop();
    m_context->grants->removeIf([](const TimedGrant &) { return true; });
    m_stopBoot.cancel();
    if (m_context->network)
        detach(m_context->network->stop());
    m_context->approvals->cancelAll("The sandbox ended.");
    auto callsEnded = m_calls.close();
    co_await m_stateChanged.waitUntil([this] { return !m_booting; });
    if (m_context->network)
        co_await m_context->network->stop();
    co_await m_checkpoints.close();
    if (m_ending.reason == "disk_limit" && m_shutdownHook)
        m_ending.message += " Its downloads were not collected.";
    else if (wasRunning && m_shutdownHook)
        m_ending.message += ' ' + co_await runShutdownHook();
    if (m_context->recorder)
        co_await m_context->recorder->finish();
    if (const QString disk = co_await m_vm.stop(); !disk.isEmpty())
        m_ending.message += ' ' + disk;
    co_await callsEnded;
    co_await m_services.engine->waitForReturns();
    if (const auto log = m_context->log) {
        std::ignore = co_await log->append({.kind = EventKind::SessionEnded,
                                            .facts = {{"reason", m_ending.reason}},
                                            .texts = {{"message", m_ending.message}}});
        co_await log->close();
    }
    setState(State::Ended);
}

Result<> Sandbox::setShutdownHook(ShutdownHook hook)
{
    if (hook && m_state >= State::Stopping)
        return endedError();
    if (hook && m_shutdownHook)
        return failure("Another program is waiting to collect this sandbox's downloads.");
    m_shutdownHook = std::move(hook);
    return {};
}

Task<QString> Sandbox::runShutdownHook()
{
    constexpr Milliseconds checkInterval = 100ms;
    Milliseconds timeLeftForStop = 30s;
    const Completion<QString> report;
    whenDone(m_shutdownHook(), this, [report](const QString &sentence) { report.complete(sentence); });
    while (m_endRequests.count("removed") < 2 && timeLeftForStop > 0ms) {
        if (const auto sentence = co_await report.waitFor(checkInterval))
            co_return *sentence;
        if (isEngineStopping()) {
            m_context->approvals->cancelAll("The engine was stopped.");
            timeLeftForStop -= checkInterval;
        }
    }
    m_context->approvals->cancelAll("The sandbox ended.");
    co_return "Its downloads were not collected.";
}

Task<Outcome> Sandbox::submit(Call call, Caller caller)
{
    if (m_state >= State::Stopping)
        co_return Outcome::of(endedError().value());
    if (m_state == State::Reserved && call.problem && call.picture != Call::Picture::Always)
        co_return Outcome::of(*call.problem);
    start();
    co_return explainEnding(co_await m_calls.submit(std::move(call), std::move(caller)));
}

Task<Outcome> Sandbox::resume(QString handle, Caller caller)
{
    co_return explainEnding(co_await m_calls.resume(std::move(handle), std::move(caller)));
}

Task<Result<TurnResult>> Sandbox::act(Dialect dialect, QJsonValue untrusted, Caller caller, QString turnId)
{
    GB_CO_LET(const Turn turn, Turn::parse(dialect, untrusted, viewport()));
    // A turn that its caller sends again, having had no answer, must not repeat the calls that it got through.
    const QByteArray hash = sha256(glovebox::toJson(untrusted));
    if (turnId.isEmpty() && turn.calls().size() > 1)
        turnId = m_unansweredTurn.first == hash ? std::exchange(m_unansweredTurn, {}).second : randomId();
    std::vector<Outcome> outcomes;
    Outcome decisive;
    for (Call call : turn.calls()) {
        if (dialect.takesOnlyPng)
            call.format = ScreenshotFormat::Png;
        if (call.id.isEmpty() && !turnId.isEmpty())
            call.id = UntrustedText(formatted("%1#%2", turnId, outcomes.size()));
        if (decisive.isDone()) {
            decisive = co_await submit(call, caller);
            outcomes.push_back(decisive);
        } else {
            // Anthropic's models are trained on these words. The other vendors want a picture in every reply.
            outcomes.push_back({.status = Outcome::Status::Skipped,
                                .text = "Not executed: an earlier computer action in this turn failed.",
                                .png = decisive.png,
                                .compact = decisive.compact});
        }
    }
    if (decisive.isUnfinished() || caller.cancel.isCancelled())
        m_unansweredTurn = {hash, turnId};
    co_return TurnResult{turn.reply(outcomes), decisive,
                         !decisive.isUnfinished() && turn.leavesSafetyCheckOpen(outcomes)};
}

Task<> Sandbox::agentLeft()
{
    // During a takeover, what is held down is the person's.
    if (!m_context->control->isPrivate())
        co_await releaseInput();
}

Task<> Sandbox::releaseInput()
{
    if (m_state == State::Running)
        co_await m_pipeline.releaseInputBetweenCalls();
}

Task<> Sandbox::boot()
{
    m_created = timestampNow();
    m_booting = true;
    m_progress = {"Preparing", 0};
    setState(State::Starting);
    const Result<> result = co_await bringUp();
    m_booting = false;
    m_stateChanged.notify();
    if (!result) {
        co_await end({"start_failed", result.error().message});
    } else if (m_state == State::Starting) {
        m_time.start();
        m_calls.open();
        setState(State::Running);
    }
}

Task<Result<>> Sandbox::bringUp()
{
    const SandboxOptions &options = m_context->options;
    GB_CO_LET(m_context->log, co_await startSessionLog(m_services.engine, id()));
    m_context->recorder = std::make_shared<Recorder>(m_context.get(), m_services.engine);
    const QJsonObject json = toJson();
    QJsonObject facts{{"picture_size", json["picture"]}, {"version", productVersion()}};
    for (const char *name : {"id", "template", "policy", "screen", "memory", "cpus"})
        facts[name] = json[name];
    if (options.standIn)
        facts["stand_in"] = options.standIn->mode();
    if (const ForkOrigin &origin = m_vm.origin(); !origin.parent.isEmpty()) {
        facts["parent"] = origin.parent;
        facts["parent_actions"] = origin.checkpoint.actions;
        GB_CO_TRY(co_await m_context->origins->loadFrom(origin.checkpoint.originsFile()));
    }
    GB_CO_TRY(co_await m_context->log->append({.kind = EventKind::SessionStarted,
                                               .facts = facts,
                                               .texts = {{"task", options.task},
                                                         {"labels", options.labels.join('\n')},
                                                         {"policy_text", options.policy->resolvedText()}}}));

    const auto showProgress = [this](const BuildProgress &progress) {
        m_progress = progress;
        Q_EMIT changed();
    };
    GB_CO_TRY(co_await m_vm.start(showProgress, m_stopBoot));
    m_context->recorder->watchDesktop();
    // A fork shows what its parent did.
    if (!m_vm.opensBrowser() || !m_vm.origin().parent.isEmpty())
        co_return {};
    showProgress({options.startPage.isEmpty() ? "Starting the browser" : "Opening the page", 1});
    co_return co_await m_vm.openBrowser(m_stopBoot);
}

Task<Outcome> Sandbox::runCall(std::shared_ptr<PendingCall> run)
{
    const Outcome outcome = co_await m_pipeline.run(run);
    Q_EMIT changed();
    co_return outcome;
}

Outcome Sandbox::explainEnding(Outcome outcome) const
{
    if (m_state >= State::Stopping &&
        (outcome.status == Outcome::Status::Cancelled || outcome.status == Outcome::Status::Failed))
        return {Outcome::Status::Failed, outcome.text + ' ' + endedError().value().message};
    return outcome;
}

Failure Sandbox::endedError() const
{
    return failure("Sandbox %1 has ended. %2", id(), m_ending.message);
}

void Sandbox::setState(State state)
{
    m_state = state;
    m_stateChanged.notify();
    Q_EMIT changed();
}

} // namespace glovebox
