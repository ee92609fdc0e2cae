#include "TerminalQuestion.h"

#include "Output.h"
#include "base/Descriptor.h"
#include "base/Units.h"

#include <QSocketNotifier>

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

namespace glovebox {

namespace {

Descriptor openTerminal()
{
    return Descriptor(open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

void showForQuestion(const QStringList &untrustedLines)
{
    constexpr qsizetype maxLines = 20;
    constexpr qsizetype maxLineLength = 400;
    for (const QString &line : untrustedLines.mid(0, maxLines))
        printNote("  " + visibleText(elided(line, maxLineLength)));
    if (untrustedLines.size() > maxLines)
        printNote(formatted("  And %1 more lines.", untrustedLines.size() - maxLines));
}

/// Asks about the first request that has all of the `wanted` fields.
Task<> decideAtTerminal(std::shared_ptr<RpcClient> engine, QJsonObject wanted, CancelToken done)
{
    const auto isWanted = [wanted](const QJsonValue &request) {
        return std::ranges::all_of(wanted.keys(), [&](const QString &key) { return request[key] == wanted[key]; });
    };
    const Completion<QJsonObject> raised;
    const CancelToken decided;
    const auto onUpdate = [=](const Message &update) {
        const QJsonArray pending = update.json["approvals"].toArray();
        if (const auto found = std::find_if(pending.begin(), pending.end(), isWanted); found != pending.end())
            raised.complete(found->toObject());
        else if (raised.isDone())
            decided.cancel();
    };
    whenDone(engine->call("approval.watch", {}, {.cancel = done, .onUpdate = onUpdate}), engine.get(),
             [decided](const Result<Message> &) { decided.cancel(); });
    const std::optional<QJsonObject> request = co_await raised.waitFor(noTimeout, decided);
    if (!request)
        co_return;
    printNote(formatted("%1 (held by rule %2):", visibleText(request->value("summary").toString()),
                        inQuotes(request->value("rule").toString())));
    if (request->contains("needs")) {
        printNote(
            formatted("  It waits for the signed approval of %1.", visibleText(request->value("needs").toString())));
        co_return;
    }
    const auto answer = co_await askYesOrNo(request->value("text").toString().split('\n'), "Allow it?", decided);
    if (!answer)
        co_return;
    const auto taken = co_await engine->call("approval.decide", {{"id", request->value("id")}, {"approve", *answer}});
    if (!taken)
        printError(taken.error().message);
}

} // namespace

bool canAskAtTerminal()
{
    // A job in the background would be stopped for reading.
    return isatty(STDERR_FILENO) != 0 && tcgetpgrp(openTerminal().number()) == getpgrp();
}

Task<std::optional<bool>> askYesOrNo(QStringList untrustedLines, QString question, CancelToken cancel)
{
    const Descriptor terminal = openTerminal();
    showForQuestion(untrustedLines);
    // Keys that were already on their way answer nothing.
    tcflush(terminal.number(), TCIFLUSH);
    printBytes(question.toUtf8() + " [y/N] ", stderr);
    const Completion<bool> answer;
    QSocketNotifier readable(terminal.number(), QSocketNotifier::Read);
    QObject::connect(&readable, &QSocketNotifier::activated, &readable, [&] {
        QByteArray line(4 * KiB, '\0');
        const ssize_t count = read(terminal.number(), line.data(), line.size());
        if (count < 0 && errno == EAGAIN)
            return;
        readable.setEnabled(false);
        line = line.first(std::max<ssize_t>(count, 0)).trimmed().toLower();
        answer.complete(line == "y" || line == "yes");
    });
    const std::optional<bool> given = co_await answer.waitFor(noTimeout, cancel);
    if (!given)
        printBytes("\n", stderr);
    co_return given;
}

void TerminalQuestion::askAboutTransfer(const QJsonObject &update)
{
    if (update.contains("request") && canAskAtTerminal())
        detach(decideAtTerminal(m_engine, {{"id", update["request"]}}, m_done));
    else
        printNote(update["message"].toString());
}

bool TerminalQuestion::askAboutDownloadsOf(const QString &sandbox)
{
    if (!canAskAtTerminal())
        return false;
    detach(decideAtTerminal(m_engine, {{"sandbox", sandbox}, {"type", "files"}}, m_done));
    return true;
}

} // namespace glovebox
