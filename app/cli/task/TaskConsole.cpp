#include "task/TaskConsole.h"

#include "InputReader.h"
#include "Output.h"
#include "TerminalCard.h"
#include "base/Json.h"
#include "base/Units.h"
#include "models/Model.h"

#include <unistd.h>

namespace glovebox {

namespace {

/// A job in the background would be stopped for reading.
bool isAtTerminal()
{
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

} // namespace

TaskConsole::TaskConsole(Invocation invocation, std::shared_ptr<RpcClient> engine,
                         std::shared_ptr<RunnerProcess> runner, QJsonObject sandbox)
    : m_invocation(std::move(invocation)),
      m_engine(std::move(engine)),
      m_runner(std::move(runner)),
      m_sandbox(std::move(sandbox))
{
}

Task<Result<int>> TaskConsole::converse(QString task)
{
    const auto self = shared_from_this();
    const auto watch = [this, self](const QString &method, const std::function<void(const Message &)> &onUpdate) {
        whenDone(m_engine->call(method, {}, {.cancel = m_done, .onUpdate = onUpdate}), m_engine.get(),
                 [self](const Result<Message> &) { self->watchSandbox({}); });
    };
    show({{"event", "sandbox"}, {"id", m_sandbox.value("id")}});
    if (m_sandbox.value("task") == task)
        m_runner->send({{"say", task}});
    else
        GB_CO_TRY(co_await say(task));
    if (!m_invocation.has("--chat"))
        m_runner->send({{"finish", true}});
    watch("sandbox.watch", [self](const Message &update) { self->watchSandbox(update.json); });
    watch("approval.watch", [self](const Message &update) { self->showCards(update.json); });
    if (m_invocation.has("--chat") || isAtTerminal())
        detach(takeInput());

    QString status;
    while (const std::optional<QJsonObject> event = co_await m_runner->nextEvent()) {
        if (event->value("event") != "said")
            status = event->value("status").toString();
        show(*event);
    }
    m_done.cancel();
    if (status.isEmpty())
        co_return failure("The runner ended before the task did.");
    co_return status == "answered" ? ExitDone : status == "refused" ? ExitRefused : ExitFailed;
}

Task<> TaskConsole::takeInput()
{
    const auto self = shared_from_this();
    InputReader input;
    while (true) {
        const auto line = co_await input.readLine(256 * KiB, m_done);
        if (line && !*line)
            break;
        Result<> taken = line.map([](const auto &) {});
        if (taken)
            taken = co_await takeLine(QString::fromUtf8(line->value_or(QByteArray())).trimmed());
        if (!taken)
            show({{"event", "note"}, {"text", taken.error().message}});
    }
    m_runner->send({{"finish", true}});
}

Task<Result<>> TaskConsole::takeLine(QString line)
{
    if (line.isEmpty())
        co_return {};
    if (m_invocation.json) {
        GB_CO_LET(const QJsonObject order, parseJsonObject(line.toUtf8()));
        if (!order["say"].toString().trimmed().isEmpty())
            co_return co_await say(order["say"].toString());
        if (!order["stop"].toBool())
            co_return badInput(R"(Send {"say": "TEXT"} or {"stop": true}.)");
        m_runner->send({{"stop", true}});
    } else if (line == "stop") {
        m_runner->send({{"stop", true}});
    } else if (const QString verb = line.section(' ', 0, 0);
               canDecideHere() && !m_shown.isEmpty() && (verb == "approve" || verb == "deny")) {
        GB_CO_LET(const QJsonObject decision, typedDecision(line.simplified(), m_shown));
        GB_CO_TRY(co_await m_engine->call("approval.decide", decision));
    } else {
        co_return co_await say(line);
    }
    co_return {};
}

Task<Result<>> TaskConsole::say(QString text)
{
    GB_CO_TRY(co_await m_engine->call("control.tell", {{"id", m_sandbox.value("id")}, {"text", text}}));
    m_runner->send({{"say", text}});
    co_return {};
}

void TaskConsole::watchSandbox(const QJsonObject &listing)
{
    const QJsonArray all = listing["sandboxes"].toArray();
    const auto found = std::find_if(all.begin(), all.end(),
                                    [this](const QJsonValue &one) { return one[u"id"] == m_sandbox.value("id"); });
    if (m_done.isCancelled())
        return;
    if (found == all.end()) {
        m_done.cancel();
        show({{"event", "note"}, {"text", "The sandbox has ended."}});
        m_runner->send({{"stop", true}});
        m_runner->send({{"finish", true}});
        return;
    }
    const QJsonObject sandbox = found->toObject();
    const bool isWaiting =
        sandbox["awaits_person"].toBool() || sandbox["control"] != "agent" || sandbox["state"] != "running";
    if (std::exchange(m_isWaiting, isWaiting) != isWaiting)
        m_runner->send({{"waiting", isWaiting}});
}

/// A pipe gets only the answer, and a card that was not shown cannot be decided.
bool TaskConsole::canDecideHere() const
{
    return !m_invocation.json && isAtTerminal() && isatty(STDOUT_FILENO) == 1;
}

void TaskConsole::showCards(const QJsonObject &queue)
{
    const ShownCards before = std::exchange(m_shown, {});
    for (const auto &value : queue["approvals"].toArray()) {
        const QJsonObject card = value.toObject();
        const QString id = card["id"].toString();
        if (card["sandbox"] != m_sandbox.value("id"))
            continue;
        m_shown[id] = card["fingerprint"].toString();
        if (before.contains(id))
            continue;
        if (canDecideHere()) {
            printRequest(card);
            printNote(formatted(card.contains("needs")
                                    ? "Wait for its approvers, or type `deny %1 NOTE`."
                                    : "Type `approve %1` or `deny %1 NOTE`, or decide in the window.",
                                id));
        } else {
            show({{"event", "held"}, {"request", id}, {"text", card["headline"]}});
        }
    }
}

void TaskConsole::show(const QJsonObject &event) const
{
    const QString kind = event["event"].toString();
    const QString text = event["text"].toString();
    if (m_invocation.json) {
        printJson(event);
    } else if (kind == "sandbox") {
        printNote(formatted("Working in sandbox %1. The window shows its screen.", event["id"].toString()));
    } else if (kind == "step") {
        const QString actions = event["actions"].toString();
        printNote(visibleText(formatted("%1. %2", event["steps"].toInt(), elided(text.simplified(), 400)).trimmed() +
                              (actions.isEmpty() ? QString() : " [" + actions + ']')));
    } else if (kind == "held") {
        printNote(formatted("   Held: %1 Decide in the window, or see `glovebox %2`.", visibleText(text),
                            shellLine(m_invocation.hostArguments() << "approvals")));
    } else if (kind == "note") {
        printNote("   " + visibleText(text));
    } else if (kind == "ended") {
        if (QStringList{"answered", "asks", "gave_up"}.contains(event["status"].toString()))
            printLine(text);
        else
            printError(text);
        if (event.contains("usage"))
            printNote(formatted("Steps: %1. %2.", event["steps"].toInt(), describeUsage(event["usage"].toObject())));
        if (m_invocation.has("--chat") && isAtTerminal())
            printNote("Type a reply, or end with Ctrl+D.");
        if (event["status"] == "asks" && !m_invocation.has("--chat"))
            printNote("The model needs an answer. With --chat, you can give it.");
    }
}

} // namespace glovebox
