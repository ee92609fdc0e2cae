#include "AgentEndpoint.h"
#include "NewSandbox.h"
#include "Output.h"
#include "OwnSandbox.h"
#include "SecretInput.h"
#include "Tools.h"
#include "base/Units.h"
#include "models/ApiKey.h"
#include "models/Catalogue.h"
#include "task/TaskConsole.h"

namespace glovebox {

namespace {

/// The runner's first order.
Result<QJsonObject> choiceOf(const Invocation &invocation)
{
    QJsonObject choice{
        {"model", invocation.has("--model") ? invocation.value("--model") : qEnvironmentVariable("GLOVEBOX_MODEL")},
        {"base_url", invocation.value("--base-url")},
        {"grammar", invocation.value("--grammar")}};
    if (invocation.has("--max-steps")) {
        choice["max_steps"] = invocation.value("--max-steps").toInt();
        if (choice.value("max_steps").toInt() < 1)
            return badInput("--max-steps must be a whole number above 0.");
    }
    if (invocation.has("--max-cost")) {
        const double dollars = invocation.value("--max-cost").remove('$').toDouble();
        if (!std::isfinite(dollars) || dollars <= 0)
            return badInput("--max-cost must be a number of dollars above 0, such as 2.50.");
        choice["max_cost"] = dollars;
    }
    if (invocation.has("--max-time")) {
        GB_LET(const Milliseconds time, parseDuration(invocation.value("--max-time")));
        choice["max_ms"] = qint64(time.count());
    }
    return choice;
}

Task<Result<int>> taskCommand(Invocation invocation)
{
    const QString task = invocation.value("TASK").trimmed();
    if (task.isEmpty())
        co_return badInput("Say what the model should do.");
    GB_CO_LET(const QJsonObject choice, choiceOf(invocation));
    if (!invocation.has("--sandbox"))
        invocation.given["--task"] = QStringList{task};
    GB_CO_LET(const QJsonObject params, ownSandboxParams(invocation));
    // Before a VM boots for nothing.
    const auto runner = std::make_shared<RunnerProcess>();
    GB_CO_LET(const QJsonObject ready, co_await runner->start(choice));
    if (ready.contains("text"))
        printNote("Warning: " + ready["text"].toString());

    GB_CO_LET(const TakenSandbox taken, co_await takeSandbox(invocation, params));
    const auto &[engine, sandbox] = taken;
    const QString id = sandbox.value("id").toString();
    GB_CO_LET(const AgentEndpoint endpoint, co_await openAgentEndpoint(engine, invocation, id));
    runner->send({{"url", endpoint.json["url"]}, {"token", endpoint.json["token"]}});
    const auto console = std::make_shared<TaskConsole>(invocation, engine, runner, sandbox);
    const Result<int> status = co_await console->converse(task);
    if (!params.isEmpty()) {
        co_await removeOwnSandbox(engine, invocation, id);
        if (!invocation.json)
            printNote(formatted("`glovebox %1` shows what happened.",
                                shellLine(invocation.hostArguments() << "replay" << id)));
    }
    co_return status;
}

Task<Result<int>> listModelsCommand(Invocation invocation)
{
    GB_CO_LET(const Catalogue catalogue, Catalogue::load(invocation.home));
    QJsonArray models;
    for (const QString &name : catalogue.names()) {
        const Model model = catalogue.find({name}).value_or(Model{name});
        QJsonObject json{{"name", name}, {"server", model.baseUrl.toString()}, {"key_variable", model.keyVariable}};
        if (model.price)
            json["price"] = QJsonObject{{"input", model.price->input}, {"output", model.price->output}};
        models += json;
    }
    const auto row = [](const QJsonObject &model) -> QStringList {
        const auto dollars = [&model](const char *key) {
            return model.contains("price") ? describeCost(model["price"][key].toDouble()) : QString();
        };
        return {model["name"].toString(), dollars("input"), dollars("output"), model["key_variable"].toString(),
                model["server"].toString()};
    };
    Table{{"NAME", "INPUT", "OUTPUT", "KEY", "SERVER"}, row, {}}.print(models, invocation.json);
    if (!invocation.json) {
        printNote(formatted("Prices are for a million tokens. Add or correct models in %1.",
                            Catalogue::fileOfUser(invocation.home)));
    }
    co_return ExitDone;
}

Task<Result<int>> storeModelKeyCommand(Invocation invocation)
{
    GB_CO_LET(const Catalogue catalogue, Catalogue::load(invocation.home));
    GB_CO_LET(const Model model,
              catalogue.find({invocation.value("NAME"), invocation.value("--base-url"), grammarNames().first()}));
    GB_CO_LET(const QByteArray key, co_await readSecretValue());
    GB_CO_TRY(co_await storeApiKey(model, QString::fromUtf8(key)));
    co_return invocation.conclude({{"key_variable", model.keyVariable}},
                                  formatted("The keyring now has %1.", model.keyVariable));
}

} // namespace

Commands taskCommands()
{
    std::vector<Option> options{
        Option::argument("TASK", "What the model should do"),
        Option::value("--model", "NAME", "See `glovebox model list` (default: $GLOVEBOX_MODEL)"),
        Option::value("--base-url", "URL", "A chat-completions server, such as http://localhost:11434/v1"),
        Option::value("--grammar", "NAME", "How that server's model writes actions: " + grammarNames().join(", ")),
        Option::value("--max-steps", "COUNT", "The most replies of the model (default: 100)"),
        Option::value("--max-time", "DURATION", "The most time, without waits for a person (default: 30m)"),
        Option::value("--max-cost", "DOLLARS", "Stop once this is spent (default: 5)"),
        Option::flag("--chat", "After an answer, take further messages from standard input until it ends"),
        givenSandboxOption()};
    std::ranges::copy_if(newSandboxOptions(), std::back_inserter(options),
                         [](const Option &option) { return option.names != "--task"; });
    return {{"task", "Have a model do a task in a sandbox of its own, and print its answer", options, taskCommand},
            {.name = "model",
             .help = "The models for `glovebox task`, and their keys",
             .subcommands = {{"list", "List the known models, with their prices", {}, listModelsCommand},
                             {"key",
                              "Keep a model's API key, from standard input, in the keyring",
                              {Option::argument("NAME", "The model"),
                               Option::value("--base-url", "URL", "Its server, if no vendor's")},
                              storeModelKeyCommand}}}};
}

} // namespace glovebox
