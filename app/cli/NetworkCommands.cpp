#include "Command.h"
#include "InputReader.h"
#include "Output.h"
#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"
#include "policy/HostPattern.h"

#include <QScopeGuard>

#include <termios.h>
#include <unistd.h>

namespace glovebox {

namespace {

Task<Result<QJsonObject>> callAboutSandbox(Invocation invocation, QString method, QJsonObject params = {})
{
    params["id"] = invocation.value("ID");
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", invocation.value("ID")));
    GB_CO_LET(const Message reply, co_await engine->call(method, params));
    co_return reply.json;
}

Task<Result<int>> listHostsCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonObject state, co_await callAboutSandbox(invocation, "network.list"));
    const auto row = [](const QJsonObject &host) -> QStringList {
        return {formatted("%1:%2", host["host"].toString(), host["port"].toInt()),
                QString::number(host["allowed"].toInteger()),
                QString::number(host["denied"].toInteger()),
                describeSize(host["bytes_sent"].toInteger()),
                describeSize(host["bytes_received"].toInteger()),
                (host["alarm"].toBool() ? "ALARM " : "") + host["error"].toString(host["reason"].toString())};
    };
    Table{{"HOST", "ALLOWED", "DENIED", "SENT", "RECEIVED", "LATEST"}, row, "The sandbox has tried no host."}.print(
        state["hosts"].toArray(), invocation.json);
    co_return ExitDone;
}

Task<Result<int>> listGrantsCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonObject state, co_await callAboutSandbox(invocation, "network.list"));
    const auto row = [](const QJsonObject &grant) -> QStringList {
        return {grant["name"].toString(), grant["site"].toBool() ? "the whole site" : "this host"};
    };
    Table{{"GRANT", "COVERS"}, row, "Nothing has been granted."}.print(state["grants"].toArray(), invocation.json);
    co_return ExitDone;
}

Task<Result<int>> allowHostCommand(Invocation invocation)
{
    GB_CO_LET(const HostPattern host, HostPattern::parse(invocation.value("HOST")));
    if (host.isWildcard())
        co_return badInput("Name one host. --site opens all of its site.");
    GB_CO_TRY(co_await callAboutSandbox(invocation, "network.allow",
                                        {{"host", host.toString()}, {"site", invocation.has("--site")}}));
    co_return ExitDone;
}

Task<Result<int>> revokeGrantCommand(Invocation invocation)
{
    GB_CO_TRY(co_await callAboutSandbox(invocation, "network.revoke", {{"grant", invocation.value("GRANT")}}));
    co_return ExitDone;
}

Task<Result<QByteArray>> readUnseenLine()
{
    termios shown{};
    tcgetattr(STDIN_FILENO, &shown);
    termios hidden = shown;
    hidden.c_lflag &= ~static_cast<tcflag_t>(ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    const auto restore = qScopeGuard([&shown] { tcsetattr(STDIN_FILENO, TCSANOW, &shown); });
    printNote("Type or paste the value, then press Enter. It is not shown.");
    InputReader input;
    GB_CO_LET(const auto line, co_await input.readLine(MiB));
    co_return line.value_or(QByteArray());
}

Task<Result<QByteArray>> readSecretValue()
{
    Result<QByteArray> bytes;
    if (isatty(STDIN_FILENO) != 0)
        bytes = co_await readUnseenLine();
    else
        bytes = co_await InputReader().readAll(MiB);
    GB_CO_LET(QString text, bytes.and_then(decodeText));
    while (text.endsWith('\n'))
        text.chop(1);
    co_return text.toUtf8();
}

Task<Result<int>> addSecretCommand(Invocation invocation)
{
    const bool isCanary = invocation.has("--canary");
    if (isCanary == invocation.has("--host") || (isCanary && invocation.has("--expires")))
        co_return badInput("Give --host for a secret, or --canary alone.");
    QJsonObject params{{"name", invocation.value("NAME")},
                       {"hosts", QJsonArray::fromStringList(invocation.given.value("--host"))},
                       {"canary", isCanary}};
    if (invocation.has("--expires")) {
        GB_CO_LET(const Milliseconds lifetime, parseDuration(invocation.value("--expires")));
        params["expires_in_ms"] = qint64(lifetime.count());
    }
    QByteArray value;
    if (!isCanary) {
        GB_CO_LET(value, co_await readSecretValue());
    }
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_LET(const Message secret, co_await engine->call("secret.add", params, {.blob = value}));
    if (invocation.json)
        printJson(secret.json);
    else
        printLine(secret.json["placeholder"].toString());
    co_return ExitDone;
}

Task<Result<int>> listSecretsCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_LET(const Message list, co_await engine->call("secret.list"));
    const auto row = [](const QJsonObject &secret) -> QStringList {
        return {secret["name"].toString(), secret["placeholder"].toString(),
                secret["canary"].toBool() ? "none (a canary)" : toStringList(secret["hosts"]).join(','),
                secret["expired"].toBool()   ? "expired"
                : secret["expires"].isNull() ? "never"
                                             : localTime(secret["expires"])};
    };
    Table{{"NAME", "PLACEHOLDER", "HOSTS", "EXPIRES"}, row, "No secrets."}.print(list.json["secrets"].toArray(),
                                                                                 invocation.json);
    co_return ExitDone;
}

Task<Result<int>> removeSecretCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_TRY(co_await engine->call("secret.remove", {{"name", invocation.value("NAME")}}));
    co_return ExitDone;
}

} // namespace

Commands networkCommands()
{
    const Option id = Option::argument("ID", "The sandbox's id");
    const Option name = Option::argument("NAME", "The secret's name");
    const Command network{
        .name = "network",
        .help = "See what a sandbox tried to reach, and open or close hosts",
        .subcommands = {
            {"list", "List the hosts that it tried, and why each was allowed or blocked", {id}, listHostsCommand},
            {"allow",
             "Open a host until the policy is reloaded",
             {id, Option::argument("HOST", "A host, HOST:PORT or a URL"),
              Option::flag("--site", "Open its whole site")},
             allowHostCommand},
            {"grants", "List the hosts and sites that were approved", {id}, listGrantsCommand},
            {"revoke",
             "Take an approval back",
             {id, Option::argument("GRANT", "Its name in `network grants`")},
             revokeGrantCommand},
        }};
    const Command secret{
        .name = "secret",
        .help = "Keep passwords and tokens that agents can use and never see",
        .subcommands = {
            {"add",
             "Read a value from standard input, and print its placeholder",
             {name,
              {Option::Kind::Values, "--host", "The host that gets the value; can be repeated", "HOST"},
              Option::value("--expires", "TIME", "How long it works, such as 2h (default: always)"),
              Option::flag("--canary", "Make a decoy that raises an alarm wherever it is sent")},
             addSecretCommand},
            {"list", "List the secrets, without their values", {}, listSecretsCommand},
            {"rm", "Remove a secret", {name}, removeSecretCommand},
        }};
    return {network, secret};
}

} // namespace glovebox
