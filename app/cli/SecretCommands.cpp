#include "Command.h"
#include "Output.h"
#include "SecretInput.h"
#include "base/Json.h"
#include "base/Units.h"

namespace glovebox {

namespace {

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
    GB_CO_LET(const Message secret, co_await invocation.call("secret.add", params, {.blob = value}));
    if (invocation.json) {
        printJson(secret.json);
        co_return ExitDone;
    }
    printLine(secret.json["placeholder"].toString());
    if (!isCanary) {
        printNote(formatted("It is encrypted, with the key in %1. Give it to a sandbox with --secret %2.",
                            secret.json["keyring"].toBool() ? "the desktop's keyring" : "a file, for lack of a keyring",
                            invocation.value("NAME")));
    }
    co_return ExitDone;
}

Task<Result<int>> listSecretsCommand(Invocation invocation)
{
    GB_CO_LET(const Message list, co_await invocation.call("secret.list"));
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
    GB_CO_TRY(co_await invocation.call("secret.remove", {{"name", invocation.value("NAME")}}));
    co_return ExitDone;
}

} // namespace

Command secretCommand()
{
    const Option name = Option::argument("NAME", "The secret's name");
    return {.name = "secret",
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
}

} // namespace glovebox
