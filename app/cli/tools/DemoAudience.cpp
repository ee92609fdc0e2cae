#include "DemoAudience.h"

#include "InputReader.h"
#include "Output.h"
#include "base/Units.h"

#include <QJsonArray>

#include <termios.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// Empty if `settled` is cancelled first, by a decision made elsewhere.
Task<std::optional<bool>> askAudience(Audience audience, CancelToken settled)
{
    constexpr Milliseconds timeForWindow = 60s;
    if (audience.hasWindow && (audience.hasTerminal || audience.waitsForWindow)) {
        printLine("  Approve or deny it in the window.");
        co_return std::nullopt;
    }
    if (audience.hasTerminal) {
        // What was typed before the question is no answer to it.
        tcflush(STDIN_FILENO, TCIFLUSH);
        printBytes("  Approve? [y/N] ");
        InputReader input;
        const auto line = co_await input.readLine(KiB, settled);
        if (settled.isCancelled())
            co_return std::nullopt;
        co_return line && *line && (*line)->trimmed().toLower().startsWith('y');
    }
    if (audience.hasWindow) {
        printLine(formatted("  Decide in the window within %1.", describeDuration(timeForWindow)));
        if (!co_await sleepFor(timeForWindow, settled))
            co_return std::nullopt;
    }
    printLine("  Nobody is at a terminal, and silence refuses.");
    co_return false;
}

/// The sandbox's oldest pending request.
struct DemoCard {
    QJsonObject request;
    CancelToken settled;
    Notifier changed;
};

} // namespace

Task<> superviseDemo(std::shared_ptr<RpcClient> engine, QString sandbox, Audience audience, CancelToken over)
{
    const auto card = std::make_shared<DemoCard>();
    const auto onUpdate = [card, sandbox](const Message &update) {
        QJsonObject oldest;
        for (const auto &request : update.json["approvals"].toArray()) {
            if (oldest.isEmpty() && request[u"sandbox"] == sandbox)
                oldest = request.toObject();
        }
        if (oldest.value("id") != card->request.value("id"))
            std::exchange(card->settled, {}).cancel();
        card->request = oldest;
        card->changed.notify();
    };
    detach(engine->call("approval.watch", {}, {.cancel = over, .onUpdate = onUpdate}));

    QString shown;
    const auto isNew = [&] { return !card->request.isEmpty() && card->request.value("id") != shown; };
    while (co_await card->changed.waitUntil(isNew, noTimeout, over)) {
        const QJsonObject request = card->request;
        shown = request["id"].toString();
        printLine(visibleText(
            formatted("  Held by the rule \"%1\": %2", request["rule"].toString(), request["headline"].toString())));
        const std::optional<bool> approve = co_await askAudience(audience, card->settled);
        if (approve) {
            const QJsonObject decision{{"id", shown},
                                       {"approve", *approve},
                                       {"note", *approve               ? ""
                                                : audience.hasTerminal ? "Leave it."
                                                                       : "Nobody answered."}};
            std::ignore = co_await engine->call("approval.decide", decision);
        }
    }
}

} // namespace glovebox
