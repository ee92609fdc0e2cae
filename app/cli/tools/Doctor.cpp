#include "Output.h"
#include "ServiceAccount.h"
#include "Tools.h"
#include "base/ServiceLayout.h"
#include "doctor/Checks.h"
#include "doctor/Finding.h"
#include "doctor/SelfTest.h"
#include "doctor/SystemFacts.h"

#include <unistd.h>

namespace glovebox {

namespace {

Task<Result<int>> examineCaller(Home home, QJsonArray *findings)
{
    *findings += hasDisplay() ? finding("display", "ok")
                              : finding("display", "note", "There is none, so no window.",
                                        "Everything else works from the terminal.");
    *findings += co_await checkConfinement(home);
    co_return ExitDone;
}

Task<Result<int>> examine(Invocation invocation, QJsonArray findings)
{
    if (isOperatorsHome(invocation.home)) {
        findings += finding("engine account", "ok", "A service. `sudo glovebox doctor` checks what it needs.");
    } else {
        for (const auto &one : co_await checkEngineNeeds(invocation.home))
            findings += one;
    }
    const auto row = [](const QJsonObject &one) -> QStringList {
        return {one["status"].toString(), one["check"].toString(),
                (one["detail"].toString() + ' ' + one["remedy"].toString()).trimmed()};
    };
    Table{{"STATUS", "CHECK", "DETAIL"}, row}.print(findings, invocation.json);
    const bool lacksSomething =
        std::any_of(findings.cbegin(), findings.cend(), [](const auto &one) { return one[u"status"] == "missing"; });
    co_return lacksSomething ? ExitFailed : ExitDone;
}

QString selfTestLine(const QString &status, const QString &step, const QString &time, const QString &detail)
{
    return formatted("%1%2%3  %4", status.leftJustified(8), step.leftJustified(11), time.rightJustified(9), detail)
        .trimmed();
}

Task<Result<int>> reportAndTest(Invocation invocation, QJsonArray findings, QString desktop)
{
    const auto row = [](const QJsonObject &one) -> QStringList {
        return {one["fact"].toString(), one["value"].toString()};
    };
    Table{{"PART", "VERSION"}, row}.print(co_await systemFacts(desktop), invocation.json);
    if (!invocation.json)
        printLine({});
    GB_CO_LET(const int status, co_await examine(invocation, findings));
    if (!invocation.json) {
        printLine({});
        printLine(selfTestLine("STATUS", "STEP", "TIME", "DETAIL"));
    }
    std::optional<ProgressLine> progress;
    const auto onStep = [&](const QJsonObject &step) {
        progress.reset();
        invocation.conclude(step, selfTestLine(step["status"].toString(), step["step"].toString(),
                                               QString::number(step["ms"].toDouble() / 1000, 'f', 1) + " s",
                                               step["detail"].toString()));
    };
    const auto onProgress = [&progress](const Message &update) {
        (progress ? *progress : progress.emplace()).show(update);
    };
    SelfTest test(invocation.home, {onStep, onProgress});
    GB_CO_TRY(co_await test.run());
    if (!invocation.json)
        printLine(status == ExitDone ? "The selftest passed." : "Every step passed, but something above is missing.");
    co_return status;
}

Result<int> doctor(const Invocation &typed)
{
    if (isOperatorsHome(typed.home) && typed.has("--selftest"))
        return badInput("The engine runs as a service, so use `sudo glovebox doctor --selftest`.");
    Invocation invocation = typed;
    QJsonArray findings;
    GB_TRY(runEventLoop([&] { return examineCaller(invocation.home, &findings); }));
    const QString desktop = desktopSession();
    // From here on, what counts is what the engine's account can do.
    if (geteuid() == 0) {
        GB_LET(invocation.home, enterServiceAccount(invocation.home));
    }
    return runEventLoop([&] {
        return invocation.has("--selftest") ? reportAndTest(invocation, findings, desktop)
                                            : examine(invocation, findings);
    });
}

} // namespace

Commands doctorCommands()
{
    return {{.name = "doctor",
             .help = "Check this machine, and name each missing piece and its remedy",
             .options = {Option::flag("--selftest", "Also boot, clone, click, rewind and fork a VM, and print a report "
                                                    "for a bug ticket")},
             .runAlone = doctor}};
}

} // namespace glovebox
