#include "doctor/SelfTest.h"

#include "base/Clock.h"
#include "base/Json.h"
#include "policy/PolicySource.h"
#include "vm/Acceleration.h"

namespace glovebox {

namespace {

constexpr Milliseconds longestCall = 10min;
constexpr auto testedTemplate = "minimal";

} // namespace

Task<Result<>> SelfTest::run()
{
    using Step = std::pair<const char *, Task<Result<QString>> (SelfTest::*)()>;
    for (const auto &[name, perform] :
         {Step{"engine", &SelfTest::startEngine}, Step{"build", &SelfTest::build}, Step{"boot", &SelfTest::boot},
          Step{"saved start", &SelfTest::saveStart}, Step{"clone", &SelfTest::clone}, Step{"type", &SelfTest::type},
          Step{"click", &SelfTest::click}, Step{"checkpoint", &SelfTest::checkpoint}, Step{"rewind", &SelfTest::rewind},
          Step{"fork", &SelfTest::fork}}) {
        const Milliseconds began = uptime();
        const Result<QString> outcome = co_await (this->*perform)();
        m_listener.onStep({{"step", name},
                           {"status", outcome ? "ok" : "failed"},
                           {"ms", qint64((uptime() - began).count())},
                           {"detail", outcome ? *outcome : outcome.error().message}});
        if (!outcome) {
            co_await m_engine.stop();
            co_return failure("The selftest failed at the step \"%1\". Its engine's log and sessions are in %2.", name,
                              visibleText(m_engine.home().data));
        }
    }
    co_await m_engine.stop();
    m_engine.removeHome();
    co_return {};
}

Task<Result<QString>> SelfTest::startEngine()
{
    GB_CO_TRY(co_await m_engine.start());
    co_return QString();
}

Task<Result<QString>> SelfTest::build()
{
    GB_CO_TRY(
        co_await m_engine.call("template.build", {{"name", testedTemplate}}, {.onUpdate = m_listener.onProgress}));
    co_return formatted("The %1 image is ready.", testedTemplate);
}

Task<Result<QString>> SelfTest::boot()
{
    GB_CO_TRY(co_await replaceSandbox("boot"));
    // Only now is it known whether KVM works.
    GB_CO_LET(const QJsonObject status, co_await m_engine.call("engine.status"));
    const QString whyGivenUp = Acceleration::detect().kvm ? status["acceleration_reason"].toString() : QString();
    co_return formatted("With %1. %2", status["acceleration"].toString(), whyGivenUp).trimmed();
}

// The first start from memory makes the saved start, unless it is there. The next shows what a clone alone takes.
Task<Result<QString>> SelfTest::saveStart()
{
    GB_CO_TRY(m_engine.useSavedStarts(true));
    GB_CO_TRY(co_await replaceSandbox("memory"));
    co_return QString();
}

Task<Result<QString>> SelfTest::clone()
{
    GB_CO_TRY(co_await replaceSandbox("memory"));
    co_return QString();
}

Task<Result<QString>> SelfTest::type()
{
    GB_CO_TRY(co_await typeMark("typed"));
    GB_CO_TRY(co_await expectMarks("typed"));
    co_return "The guest's shell ran the line.";
}

Task<Result<QString>> SelfTest::click()
{
    // The terminal is told to report clicks, and asked for its status to be sure that it has heard. It counts pixels
    // from its own corner, so the distance between two clicks is what shows that they land where they should.
    GB_CO_TRY(co_await typeMark("$((X-x)),$((Y-y))",
                                R"(printf '\e[?9;1016h\e[5n'; read -rsd n; echo waiting >>~/marks; )"
                                R"(IFS=';' read -rsd M _ x y; IFS=';' read -rsd M _ X Y; printf '\e[?9;1016l';)"));
    GB_CO_TRY(co_await expectMarks("typed waiting"));
    GB_CO_TRY(co_await act({{"action", "left_click"}, {"coordinate", QJsonArray{500, 400}}}));
    GB_CO_TRY(co_await act({{"action", "left_click"}, {"coordinate", QJsonArray{601, 453}}}));
    GB_CO_TRY(co_await expectMarks("typed waiting 101,53"));
    co_return "The guest's terminal saw two clicks, the right distance apart.";
}

Task<Result<QString>> SelfTest::checkpoint()
{
    GB_CO_TRY(co_await ask("checkpoint.take"));
    GB_CO_TRY(co_await typeMark("later"));
    GB_CO_TRY(co_await expectMarks("typed waiting 101,53 later"));
    co_return QString();
}

Task<Result<QString>> SelfTest::rewind()
{
    GB_CO_TRY(co_await ask("sandbox.rewind"));
    GB_CO_TRY(co_await typeMark("rewound"));
    GB_CO_TRY(co_await expectMarks("typed waiting 101,53 rewound"));
    co_return "What came after the checkpoint is gone.";
}

Task<Result<QString>> SelfTest::fork()
{
    GB_CO_LET(const QJsonObject copy, co_await ask("sandbox.fork"));
    GB_CO_TRY(co_await ask("sandbox.remove"));
    m_sandbox = copy["id"].toString();
    GB_CO_TRY(co_await typeMark("forked"));
    GB_CO_TRY(co_await expectMarks("typed waiting 101,53 rewound forked"));
    co_return "The copy takes input.";
}

Task<Result<>> SelfTest::replaceSandbox(QString expectedSource)
{
    if (!m_sandbox.isEmpty())
        GB_CO_TRY(co_await ask("sandbox.remove"));
    GB_CO_LET(const PolicySource policy, PolicySource::load("locked"));
    const QJsonObject params{{"template", testedTemplate}, {"policy", policy.toJson()}, {"unattended", true}};
    GB_CO_LET(const QJsonObject sandbox, co_await m_engine.call("sandbox.create", params, {.timeout = longestCall}));
    m_sandbox = sandbox["id"].toString();
    if (const QString source = sandbox["started_from"].toString(); source != expectedSource) {
        co_return failure("It started from %1 instead of %2. %3", source, expectedSource,
                          toStringList(sandbox["warnings"]).join(' '));
    }
    co_return {};
}

Task<Result<QJsonObject>> SelfTest::ask(QString method, QJsonObject params, QByteArray blob)
{
    params["id"] = m_sandbox;
    co_return co_await m_engine.call(method, params, {.blob = blob, .timeout = longestCall});
}

Task<Result<>> SelfTest::act(QJsonObject action)
{
    GB_CO_LET(const QJsonObject answer, co_await ask("sandbox.act", {}, toJson(action)));
    if (answer["status"] != "done")
        co_return failure(answer["message"].toString());
    co_return {};
}

Task<Result<>> SelfTest::typeMark(QString word, QString command)
{
    // After a rewind or a fork, input is refused until the agent has looked.
    GB_CO_TRY(co_await act({{"action", "screenshot"}}));
    co_return co_await act({{"action", "type"}, {"text", formatted("%1 echo %2 >>~/marks\n", command, word)}});
}

Task<Result<>> SelfTest::expectMarks(QString words)
{
    const QJsonArray check{"sh", "-c", R"sh([ "$(xargs <~/marks)" = "$0" ])sh", words};
    for (const Milliseconds deadline = uptime() + 60s; uptime() < deadline; co_await sleepFor(200ms)) {
        GB_CO_LET(const QJsonObject ran, co_await ask("sandbox.exec", {{"argv", check}}));
        if (ran["exit"] == 0)
            co_return {};
    }
    co_return failure("The input was sent, but after a minute the guest's record of it is still not %1.",
                      inQuotes(words));
}

} // namespace glovebox
