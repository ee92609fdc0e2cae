#include "service/cdp/CdpConnection.h"

#include "base/Ids.h"
#include "base/Json.h"
#include "cdp/Downloads.h"
#include "cdp/InputCommands.h"
#include "desktop/GuestFiles.h"
#include "policy/CdpOffer.h"
#include "sandbox/Verdicts.h"
#include "sandbox/network/SandboxNetwork.h"

namespace glovebox {

CdpConnection::CdpConnection(Sandbox *sandbox, int socket)
    : m_sandbox(sandbox),
      m_context(sandbox->context().get()),
      m_socket(std::make_shared<Socket>(socket, m_cut)),
      m_client(m_socket, WebSocket::Role::Server, largestCdpMessage)
{
}

Task<Result<>> CdpConnection::serve(HttpHead acceptance)
{
    // Reading from the start shows whether the client gives up while it waits.
    Task<> reading = readCommands();
    const Result<> connected = co_await connectToBrowser();
    if (connected) {
        std::ignore = co_await m_socket->write(acceptance.serialised());
        Task<> answering = passAnswers();
        Task<> commanding = passCommands();
        co_await sleepFor(noTimeout, m_ended);
        co_await wrapUp();
        co_await commanding;
        co_await answering;
    } else if (m_browser) {
        detach(m_browser->close());
        std::ignore = co_await m_opened.wait();
    }
    end({});
    m_cut.cancel();
    co_await reading;
    co_return connected;
}

Task<Result<>> CdpConnection::connectToBrowser()
{
    constexpr Milliseconds maxStartTime = 3min;
    GB_CO_TRY(co_await submit(actionOf(gesture::Cdp{{}, "cdp", "connect to the browser by CDP"}),
                              [this] { return openBrowser(); }));
    const auto opened = co_await m_opened.waitFor(maxStartTime, m_ended);
    if (m_ended.isCancelled())
        co_return failure(m_reason);
    co_return opened.value_or(failure("Chromium did not start in %1.", describeDuration(maxStartTime)));
}

Task<Outcome> CdpConnection::openBrowser()
{
    m_browser.emplace(&m_context->desktop->helper(), m_context->vmGone);
    QObject::connect(m_sandbox, &Sandbox::changed, &m_subscription, [this] { followSandbox(); });
    const Result<> opened = co_await m_browser->open();
    m_opened.complete(opened);
    co_return opened ? Outcome() : Outcome::of(opened.error());
}

Task<> CdpConnection::readCommands()
{
    constexpr size_t maxQueued = 10'000;
    const auto hasRoom = [this] { return m_commands.size() < maxQueued && m_queuedBytes < 4 * MiB; };
    while (co_await m_changed.waitUntil(hasRoom, noTimeout, m_ended) && !m_ended.isCancelled()) {
        const auto command = co_await receiveCdpMessage(&m_client);
        if (!command)
            co_return end(command.error().kind == ErrorKind::BadInput ? command.error().message : QString());
        m_queuedBytes += command->bytes.size();
        m_commands.push_back(*command);
        m_changed.notify();
    }
}

Task<> CdpConnection::passCommands()
{
    const auto isDue = [this] {
        return !m_commands.empty() && m_context->control->holder() == ControlState::Holder::Agent;
    };
    while (co_await m_changed.waitUntil(isDue, noTimeout, m_ended)) {
        followSandbox();
        if (m_ended.isCancelled())
            break;
        const CdpMessage command = std::move(m_commands.front());
        m_commands.pop_front();
        m_queuedBytes -= command.bytes.size();
        m_sandbox->noteAgentActivity();
        const Result<> passed = co_await pass(command);
        if (!passed && !m_ended.isCancelled())
            std::ignore = co_await m_client.send(command.refusal(passed.error().message).bytes);
        std::ignore = co_await m_browser->drain();
    }
}

Task<Result<>> CdpConnection::pass(CdpMessage command)
{
    GB_CO_TRY(command.checkCommand());
    GB_CO_TRY(m_browser->checkRoomFor(command));
    GB_CO_LET(const CommandMeaning meaning, m_reader.read(command));
    if (meaning.step)
        co_return co_await takeStep(command, *meaning.step);
    // A page may act on the release alone.
    if (releasesPress(command) && std::exchange(m_pressWasRefused, false))
        co_return failure(ErrorKind::Refused, "Not performed: the press before it was refused.");
    if (meaning.bookkeeping) {
        GB_CO_TRY(m_retries.admit(*meaning.bookkeeping));
        GB_CO_TRY(co_await recordBookkeeping(command.method(), *meaning.bookkeeping));
    }
    if (m_ended.isCancelled())
        co_return cancelledBeforeStart();
    if (meaning.bookkeeping || command.method().startsWith("Input."))
        m_context->trail.touch();

    if (command.method() == "Target.createBrowserContext" && command.params().value("disposeOnDetach").toBool()) {
        co_await keepContext(command);
        co_return {};
    }
    if (command.method() == "Target.disposeBrowserContext")
        m_ownContexts.remove(command.params().value("browserContextId").toString());
    co_return co_await m_browser->send(withDownloadsInGuest(command));
}

Task<Result<>> CdpConnection::takeStep(CdpMessage command, Action action)
{
    if (command.method() == "DOM.setFileInputFiles")
        GB_CO_TRY(co_await checkFilesExist(toStringList(command.params().value("files"))));
    const std::optional<QPointF> point = pressedPoint(command);
    if (point) {
        auto &press = std::get<gesture::Cdp>(action.gestures.front());
        const auto answer = co_await m_browser->ask(command.session(), "Runtime.evaluate", questionAbout(*point));
        nameTarget(press, answer.value_or(CdpMessage()));
        if (!m_context->network->activity().reachedHosts().contains(press.site))
            press.site.clear();
    }
    const Result<> submitted = co_await submit(std::move(action), [this, command] { return outcomeOf(command); });
    if (point)
        m_pressWasRefused = !submitted;
    if (command.method().startsWith("Input."))
        m_retries.noteInput(command.method(), submitted);
    co_return submitted;
}

Task<Result<>> CdpConnection::submit(Action action, std::function<Task<Outcome>()> perform)
{
    if (m_ended.isCancelled())
        co_return cancelledBeforeStart();
    // The queue may still have the call when this connection has gone.
    const auto unlessEnded = [ended = m_ended, perform] {
        constexpr auto notPerformed = []() -> Task<Outcome> { co_return Outcome::of(cancelledBeforeStart().value()); };
        return ended.isCancelled() ? notPerformed() : perform();
    };
    const Outcome outcome = co_await m_sandbox->submit(
        {.dialect = "cdp", .actions = {std::move(action)}, .perform = unlessEnded}, {.cancel = m_ended});
    if (!outcome.isDone())
        co_return failure(outcome.status == Outcome::Status::Refused ? ErrorKind::Refused : ErrorKind::Failed,
                          outcome.text);
    co_return {};
}

Task<Outcome> CdpConnection::outcomeOf(CdpMessage command)
{
    const auto reply = co_await m_browser->call(std::move(command));
    co_return reply ? reply->outcome()
                    : Outcome{Outcome::Status::Failed, "It was sent, but the page or the connection closed first."};
}

/// Chromium would attach an empty file of that name.
Task<Result<>> CdpConnection::checkFilesExist(QStringList paths)
{
    for (const QString &path : std::as_const(paths)) {
        if (m_ended.isCancelled() || !co_await listGuestFiles(&m_context->desktop->helper(), path, false)) {
            co_return badInput("The sandbox has no file %1. Copy it in first, with `glovebox cp` or the file_transfer "
                               "tool, and give its path in the sandbox.",
                               inQuotes(path));
        }
    }
    co_return {};
}

Task<Result<>> CdpConnection::recordBookkeeping(QString method, QString text)
{
    constexpr qsizetype maxRemembered = 100;
    // A client puts its whole library into each page anew.
    const QByteArray hash = text.size() > 4 * KiB ? sha256(text.toUtf8()) : QByteArray();
    Event event{.kind = EventKind::CdpCommand, .facts = {{"method", method}}};
    if (m_recordedScripts.contains(hash))
        event.facts["same_as"] = m_recordedScripts[hash];
    else if (!text.isEmpty())
        event.texts["script"] = text;
    GB_CO_LET(const qint64 seq, co_await m_context->log->append(event));
    if (!hash.isEmpty() && !m_recordedScripts.contains(hash) && m_recordedScripts.size() < maxRemembered)
        m_recordedScripts[hash] = seq;
    co_return {};
}

/// Left to itself, Chromium would close the context's windows just as a person takes them over.
Task<> CdpConnection::keepContext(CdpMessage command)
{
    constexpr qsizetype maxContexts = 1000;
    constexpr qsizetype maxIdLength = 100;
    QJsonObject params = command.params();
    params["disposeOnDetach"] = false;
    const auto reply = co_await m_browser->call(command.withParams(params), 1min);
    if (reply && m_ownContexts.size() < maxContexts)
        m_ownContexts += reply->json["result"]["browserContextId"].toString().left(maxIdLength);
}

Task<> CdpConnection::passAnswers()
{
    while (true) {
        const auto untrusted = co_await m_browser->receive();
        followSandbox();
        if (!untrusted) {
            co_return end(untrusted.error().kind == ErrorKind::BadInput
                              ? "The browser's answer cannot be passed on. " + untrusted.error().message
                              : "The browser has closed, or the operator took the desktop back.",
                          Leftovers::Keep);
        }
        m_reader.follow(*untrusted);
        if (const auto message = withHarmlessDownloadNames(*untrusted); message && !m_ended.isCancelled()) {
            if (!co_await m_client.send(message->bytes))
                end({});
        }
    }
}

void CdpConnection::followSandbox()
{
    m_changed.notify();
    // A connection that merely waited would hear what the person does, and its breakpoints would stall their pages.
    if (m_context->control->isPrivate())
        end("A person has taken over the desktop. Connect again.", Leftovers::Keep);
    else if (m_context->control->isHalted())
        end("A person has stopped all input and the network.", Leftovers::Keep);
    else if (m_sandbox->state() != Sandbox::State::Running)
        end("The sandbox has ended.", Leftovers::Keep);
    else if (std::exchange(m_policy, m_context->options.policy) != m_context->options.policy && refusalOfCdp(*m_policy))
        end("The policy has changed, and CDP is now off.", Leftovers::Keep);
}

void CdpConnection::end(const QString &reason, Leftovers leftovers)
{
    if (m_ended.isCancelled())
        return;
    m_reason = reason;
    m_leftovers = leftovers;
    m_ended.cancel();
    if (m_browser && leftovers == Leftovers::Keep)
        detach(m_browser->close());
}

Task<> CdpConnection::wrapUp()
{
    // A client that reads nothing gets no farewell.
    QTimer::singleShot(2s, &m_subscription, [cut = m_cut] { cut.cancel(); });
    std::ignore = co_await m_client.close(m_reason);
    co_await m_socket->finishWriting();
    for (const QString &context :
         m_leftovers == Leftovers::Remove ? std::exchange(m_ownContexts, {}) : QSet<QString>()) {
        if (!co_await m_browser->ask({}, "Target.disposeBrowserContext", {{"browserContextId", context}}))
            break;
    }
    co_await m_browser->close();
}

} // namespace glovebox
