// glovebox-runner: a model's loop, as an ordinary agent. `glovebox task` starts it, and they talk in lines of JSON.
// It gets the model and the limits, says "ready", and then gets the sandbox's address and what the person says.

#include "Command.h"
#include "InputReader.h"
#include "Output.h"
#include "base/Json.h"
#include "base/Units.h"
#include "models/ApiKey.h"
#include "models/Catalogue.h"
#include "runner/TaskLoop.h"

using namespace glovebox;

namespace {

/// Cancelled at the end of the input.
Task<Result<QJsonObject>> nextOrder(InputReader *input)
{
    GB_CO_LET(const auto line, co_await input->readLine(MiB));
    co_return line ? parseJsonObject(*line) : failure(ErrorKind::Cancelled, "The input has ended.");
}

Task<> takeOrders(InputReader *input, TaskLoop *loop, CancelToken over)
{
    while (const auto order = co_await nextOrder(input)) {
        if (order->contains("say"))
            loop->say(order->value("say").toString());
        else if (order->contains("stop"))
            loop->stop();
        else if (order->contains("finish"))
            over.cancel();
        else
            loop->setWaitingForPerson(order->value("waiting").toBool());
    }
    loop->stop();
    over.cancel();
}

Task<Result<int>> runTask()
{
    InputReader input;
    GB_CO_LET(const QJsonObject choice, co_await nextOrder(&input));
    GB_CO_LET(const Catalogue catalogue, Catalogue::load(Home::fromEnvironment()));
    GB_CO_LET(const Model model, catalogue.find({choice["model"].toString(), choice["base_url"].toString(),
                                                 choice["grammar"].toString()}));
    GB_CO_LET(const QByteArray key, co_await findApiKey(model));
    QJsonObject ready{{"event", "ready"}};
    if (!model.price && model.priceAtMost)
        ready["text"] = "This model's price is not in models.toml, so the limit on cost takes it to be the highest.";
    else if (!model.price && (model.needsKey() || choice.contains("max_cost")))
        ready["text"] = "This model's price is not in models.toml, so only its steps and its time are limited.";
    printJson(ready);

    GB_CO_LET(const QJsonObject endpoint, co_await nextOrder(&input));
    ModelService service(model, key);
    SandboxClient sandbox(endpoint["url"].toString(), endpoint["token"].toString().toUtf8());
    TaskLoop loop(model, TaskLimits::fromJson(choice), &service, &sandbox, printJson);
    const CancelToken over;
    detach(takeOrders(&input, &loop, over));
    co_await loop.serve(over);
    co_return ExitDone;
}

} // namespace

int main()
{
    const Result<int> status = runEventLoop(runTask);
    if (!status)
        printJson(QJsonObject{{"event", "ready"}, {"error", status.error().message}});
    return status.value_or(ExitFailed);
}
