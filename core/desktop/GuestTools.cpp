#include "desktop/GuestTools.h"

#include "base/Units.h"

namespace glovebox {

namespace {

/// How much longer than a tool's own time-out the helper may take to report it.
constexpr Milliseconds helperGrace = 30s;

/// Output, then remarks. A program that exits with a failure has still been run, so that alone is no error.
Outcome programOutcome(const QJsonObject &untrusted, const QString &limit, const QString &remark)
{
    const QString output = untrusted["stdout"].toString();
    const QString errors = untrusted["stderr"].toString();
    const int exitStatus = untrusted["exit"].toInt(-1);
    QStringList parts{output, errors.isEmpty() ? QString() : "[stderr]\n" + errors, remark,
                      exitStatus == 0 || !limit.isEmpty() ? QString() : formatted("[exit status %1]", exitStatus)};
    parts.removeAll(QString());
    QString text;
    for (const QString &part : std::as_const(parts))
        text += (text.isEmpty() || text.endsWith('\n') ? "" : "\n") + part;

    QJsonObject details{{"stdout", output}, {"stderr", errors}, {"exit", exitStatus}};
    if (!limit.isEmpty())
        details["limit"] = limit;
    return {.status = limit.isEmpty() ? Outcome::Status::Done : Outcome::Status::Failed,
            .text = text.trimmed().isEmpty() ? "(no output)" : text,
            .details = details};
}

} // namespace

Task<Outcome> runGuestTool(GuestHelper *helper, gesture::FocusBrowser /*focus*/, CancelToken cancel)
{
    const auto answer = co_await helper->call("browser.focus", {}, {.timeout = 5min, .cancel = cancel});
    co_return answer ? Outcome() : Outcome::of(answer.error());
}

Task<Outcome> runGuestTool(GuestHelper *helper, gesture::Shell shell, CancelToken cancel)
{
    const auto answer = co_await helper->call(
        "shell.run", {{"command", shell.command.raw()}, {"timeoutMs", qint64(shell.timeout.count())}},
        {.timeout = shell.timeout + helperGrace, .cancel = cancel});
    if (!answer)
        co_return Outcome::of(answer.error());
    const bool timedOut = answer->json["timedOut"].toBool();
    QStringList remarks;
    if (timedOut)
        remarks += formatted("The command timed out after %1 and was ended.", describeDuration(shell.timeout));
    if (answer->json["restarted"].toBool())
        remarks += "The shell was restarted, so its folder and variables are reset.";
    co_return programOutcome(answer->json, timedOut ? "time" : "", remarks.join(' '));
}

Task<Outcome> runGuestTool(GuestHelper *helper, gesture::RestartShell /*restart*/, CancelToken cancel)
{
    const auto answer = co_await helper->call("shell.restart", {}, {.timeout = helperGrace, .cancel = cancel});
    co_return answer ? Outcome{.text = "The shell has been restarted."} : Outcome::of(answer.error());
}

Task<Outcome> runGuestTool(GuestHelper *helper, gesture::Edit edit, CancelToken cancel)
{
    const auto answer = co_await helper->call("editor", edit.request, {.timeout = 2 * helperGrace, .cancel = cancel});
    co_return answer ? Outcome{.text = answer->json["text"].toString()} : Outcome::of(answer.error());
}

Task<Outcome> runGuestTool(GuestHelper *helper, gesture::RunCode run, CancelToken cancel)
{
    const Milliseconds timeout(run.request["timeoutMs"].toInteger());
    const auto answer = co_await helper->call("code.run", run.request,
                                              {.blob = run.module, .timeout = timeout + helperGrace, .cancel = cancel});
    if (!answer)
        co_return Outcome::of(answer.error());
    co_return programOutcome(answer->json, answer->json["limit"].toString(), answer->json["message"].toString());
}

} // namespace glovebox
