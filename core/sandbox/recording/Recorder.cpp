#include "sandbox/recording/Recorder.h"

#include "base/Clock.h"
#include "base/Json.h"
#include "base/Units.h"
#include "launch/EngineClient.h"
#include "passwords/PasswordWatch.h"
#include "record/SearchIndex.h"
#include "sandbox/network/SandboxNetwork.h"
#include "secrets/Secret.h"

namespace glovebox {

namespace {

constexpr Milliseconds reportAfterAction = 2s;
constexpr Milliseconds reportWhenIdle = 30s;

QStringList reportedLines(const QJsonValue &untrusted)
{
    constexpr qsizetype maxLines = 500;
    QStringList lines = toStringList(untrusted).mid(0, maxLines);
    for (QString &line : lines)
        line = visibleText(elided(line, KiB));
    return lines;
}

std::optional<Event> guestReportEvent(const QJsonObject &untrusted)
{
    const QStringList processes = reportedLines(untrusted["processes"]);
    const QStringList files = reportedLines(untrusted["files"]);
    if (processes.isEmpty() && files.isEmpty())
        return std::nullopt;
    Event event{.kind = EventKind::GuestReport,
                .facts = {{"source", "guest"}},
                .texts = {{"summary", formatted("The guest's own report. Processes started: %1. Files changed: %2.",
                                                processes.size(), files.size())},
                          {"processes", processes.join('\n')},
                          {"changes", files.join('\n')}}};
    if (untrusted["incomplete"].toBool())
        event.facts["incomplete"] = true;
    return event;
}

} // namespace

Recorder::Recorder(SandboxContext *context, EngineClient *engine) : m_context(context), m_engine(engine)
{
    m_readingDelay.setSingleShot(true);
    m_readingDelay.callOnTimeout([engine] { detach(engine->call("screens.read")); });
    m_reportTimer.setSingleShot(true);
    connect(&m_reportTimer, &QTimer::timeout, this, [this] { detach(takeGuestReport(reportWhenIdle)); });

    const auto onPasswords = [this](Concealer concealer) { detach(conceal(std::move(concealer))); };
    const auto isPlaceholder = [context](const QString &text) {
        const auto isIt = [&text](const Secret &secret) { return text == QLatin1StringView(secret.placeholder); };
        return std::ranges::any_of(context->secrets(), isIt);
    };
    m_passwords = std::make_shared<PasswordWatch>(PasswordWatch::Hooks{onPasswords, isPlaceholder}, context->reader);
    m_passwords->inherit(context->options.knownPasswords);
    context->log->onTrouble(std::bind_front(&Recorder::stopForTrouble, this));
    context->log->onAppended(std::bind_front(&Recorder::followLog, this));
    connect(context->control.get(), &ControlState::changed, this, &Recorder::followControl);
    followControl();
}

void Recorder::watchDesktop()
{
    Screen &screen = m_context->desktop->screen();
    m_isWatching = true;
    connect(&screen, &Screen::changed, this, &Recorder::followScreen);
    // A fresh desktop is not worth starting a reader for, just when the sandbox needs the processor.
    if (!screen.frame().isNull())
        followScreen({});
    restartGuestReports();
}

void Recorder::restartGuestReports()
{
    ++m_breaks;
    detach(takeGuestReport(reportWhenIdle));
}

Task<> Recorder::finish()
{
    constexpr Milliseconds timeout = 1s;
    co_await m_guestAnswered.waitUntil([this] { return !m_isAskingGuest; }, timeout);
    if (m_hasActedSinceReport)
        co_await takeGuestReport(timeout);
    m_isWatching = false;
    m_reportTimer.stop();
    co_await m_passwords->settle();
    // An engine that is stopping would not wait for the index.
    co_await m_concealed.waitUntil([this] { return m_concealing == 0; }, 10s);
}

void Recorder::notePasswords(const QStringList &untrusted)
{
    m_passwords->noteSent(untrusted);
}

Task<> Recorder::conceal(Concealer concealer)
{
    m_context->options.knownPasswords = m_passwords->passwords();
    ++m_concealing;
    co_await m_context->log->conceal(std::move(concealer), std::bind_front(&KeyClient::vaultKey, &m_engine->keys()));
    co_await runBlocking([&] { SearchIndex::forgetRevised(m_engine->home(), m_context->id); });
    readScreensSoon();
    --m_concealing;
    m_concealed.notify();
}

void Recorder::recordBody(const Body &body, qint64 subject)
{
    if (m_isPrivate || body.begun <= m_handedBack)
        return;
    QJsonObject facts{{"direction", body.isReply ? "reply" : "request"}, {"bytes", body.bytes}};
    if (body.isCut)
        facts["truncated"] = true;
    detach(m_context->log->append({.kind = EventKind::NetworkBody,
                                   .facts = facts,
                                   .texts = {{"content_type", body.contentType}, {"body", body.text}},
                                   .action = subject}));
}

void Recorder::followLog(const Event &event)
{
    m_passwords->followLog(event);
    if (event.kind == EventKind::Result && !std::exchange(m_unread, {}).isEmpty())
        readScreensSoon();
    if (event.kind != EventKind::Result || !m_isWatching)
        return;
    m_hasActedSinceReport = true;
    if (m_reportTimer.remainingTimeAsDuration() > reportAfterAction)
        m_reportTimer.start(reportAfterAction);
}

void Recorder::readScreensSoon()
{
    if (!m_readingDelay.isActive())
        m_readingDelay.start(2s);
}

void Recorder::followControl()
{
    const ControlState &control = *m_context->control;
    // Also when a halt is released, which would otherwise start the network before the agent.
    if (m_hasStoppedNetwork) {
        m_hasStoppedNetwork = control.holder() == ControlState::Holder::Nobody;
        m_context->network->setSuspended(m_hasStoppedNetwork || control.isHalted());
    }
    if (std::exchange(m_isPrivate, control.isPrivate()) == control.isPrivate())
        return;
    restartGuestReports();
    if (m_isPrivate) {
        m_hidesScreen = true;
        m_context->log->showScreen({});
    } else {
        m_handedBack = uptime();
        detach(showScreenAgain());
    }
}

void Recorder::followScreen(const QRegion &changed)
{
    // More than a caret or a clock.
    constexpr int areaWorthReading = 4000;
    constexpr int maxRectangles = 100;
    if (m_hidesScreen)
        return;
    m_context->log->showScreen(m_context->desktop->screen().frame());
    m_passwords->followScreen(m_context->desktop->screen().frame());
    m_unread += changed;
    int area = 0;
    for (const QRect &rect : m_unread)
        area += rect.width() * rect.height();
    if (area > areaWorthReading || m_unread.rectCount() >= maxRectangles) {
        m_unread = {};
        readScreensSoon();
    }
}

void Recorder::stopForTrouble(const Error &trouble)
{
    m_context->control->pause(trouble.message);
    if (m_context->network) {
        m_hasStoppedNetwork = true;
        m_context->network->setSuspended(true);
    }
}

/// The last frame that arrived may be seconds old, and show what the person has since cleared away.
Task<> Recorder::showScreenAgain()
{
    const Milliseconds handedBack = m_handedBack;
    if (const auto desktop = m_context->desktop)
        std::ignore = co_await desktop->screen().freshFrame();
    if (m_isPrivate || handedBack != m_handedBack)
        co_return;
    m_hidesScreen = false;
    if (m_isWatching)
        followScreen(m_context->desktop->screen().frame().rect());
}

Task<> Recorder::takeGuestReport(Milliseconds timeout)
{
    if (!m_isWatching || m_isPrivate || m_isAskingGuest)
        co_return;
    m_isAskingGuest = true;
    m_hasActedSinceReport = false;
    const qint64 breaks = m_breaks;
    // Given up by cancelling, since a call that timed out would make input stop waiting for the helper.
    const CancelToken giveUp;
    QTimer::singleShot(timeout, this, [giveUp] { giveUp.cancel(); });
    const auto answer = co_await m_context->desktop->helper().call("report", {}, {.cancel = giveUp});
    const auto event = answer && m_breaksPassed == m_breaks ? guestReportEvent(answer->json) : std::nullopt;
    if (answer)
        m_breaksPassed = breaks;
    if (event)
        std::ignore = co_await m_context->log->append(*event);
    m_isAskingGuest = false;
    m_guestAnswered.notify();
    if (m_isWatching)
        m_reportTimer.start(m_hasActedSinceReport || m_breaksPassed != m_breaks ? reportAfterAction : reportWhenIdle);
}

} // namespace glovebox
