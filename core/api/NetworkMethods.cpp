#include "api/Engine.h"
#include "api/OperatorSession.h"
#include "base/Json.h"
#include "base/Worker.h"
#include "network/Secrets.h"
#include "policy/Amendments.h"
#include "sandbox/SandboxNetwork.h"

namespace glovebox {

namespace {

/// A sandbox that has not started has no network, and has tried nothing.
QJsonObject networkStateOf(const Sandbox &sandbox)
{
    const auto &network = sandbox.context()->network;
    return network ? network->toJson()
                   : QJsonObject{{"hosts", QJsonArray()},
                                 {"attempts", QJsonArray()},
                                 {"refused_writes", QJsonArray()},
                                 {"grants", QJsonArray()}};
}

Task<Result<Message>> listNetwork(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, request.sandbox());
    co_return Message{networkStateOf(*sandbox)};
}

Task<Result<Message>> watchNetwork(OperatorRequest request)
{
    // A page makes hundreds of changes in a second, and each update has the whole state.
    constexpr Milliseconds betweenUpdates = 250ms;
    GB_CO_LET(const auto sandbox, request.sandbox());
    const auto &network = sandbox->context()->network;
    do {
        const qint64 sent = network ? network->activity().version() : -1;
        request.update(networkStateOf(*sandbox));
        co_await sleepFor(betweenUpdates, request.cancel);
        if (network)
            co_await network->activity().changed().waitUntil([&] { return network->activity().version() != sent; },
                                                             noTimeout, request.cancel);
    } while (sandbox->state() < Sandbox::State::Stopping && co_await request.drained());
    co_return Message();
}

Task<Result<Message>> allowHost(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    GB_CO_LET(const quint16 port, parsePort(QString::number(request.params["port"].toInt(httpsPort))));
    GB_CO_LET(const Endpoint endpoint, Endpoint::parse(request.text("host"), port));
    const bool wholeSite = request.params["site"].toBool();
    GB_CO_LET(const auto policy, withAllowed(sandbox->context()->policy(), endpoint, wholeSite));
    GB_CO_TRY(co_await sandbox->context()->network->changePolicy(
        policy, "Allowed " + Grant::of(endpoint, wholeSite).toString(), request.session->operatorName()));
    co_return Message();
}

Task<Result<Message>> allowWrite(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    GB_CO_TRY(co_await sandbox->context()->network->allowWrite(request.text("write"), request.session->operatorName()));
    co_return Message();
}

Task<Result<Message>> revokeGrant(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    GB_CO_TRY(co_await sandbox->context()->network->revoke(request.text("grant"), request.session->operatorName()));
    co_return Message();
}

Task<Result<Message>> reloadPolicy(OperatorRequest request)
{
    GB_CO_LET(const PolicySource source, PolicySource::fromJson(request.params["policy"].toObject()));
    Worker parser;
    GB_CO_LET(const auto parsed, co_await parser.run([&source] { return Policy::parse(source); }));
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    const SandboxOptions &options = sandbox->context()->options;
    GB_CO_LET(const auto policy, options.opened(*parsed));
    QStringList warnings = policy->warnings();
    const Limits &before = options.policy->limits();
    if (policy->limits().memory != before.memory || policy->limits().cpus != before.cpus)
        warnings += "The running VM keeps its memory and its CPUs.";
    GB_CO_TRY(co_await sandbox->context()->network->changePolicy(policy, "Reloaded", request.session->operatorName()));
    co_return Message{{{"warnings", QJsonArray::fromStringList(warnings)}}};
}

Task<Result<Message>> addSecret(OperatorRequest request)
{
    GB_CO_LET(const auto store, request.engine->sandboxes().network().secrets());
    const bool isCanary = request.params["canary"].toBool();
    bool isInKeyring = false;
    if (!isCanary) {
        GB_CO_TRY(co_await store->unlock(Prompt::IfLocked));
        Worker keyring;
        isInKeyring = co_await keyring.run([vault = store->vault()] { return vault.moveToKeyring(); });
    }
    const QJsonValue lifetime = request.params["expires_in_ms"];
    const QDateTime expires =
        lifetime.isDouble() ? QDateTime::currentDateTimeUtc().addMSecs(lifetime.toInteger()) : QDateTime();
    GB_CO_LET(const Secret secret, isCanary ? store->addCanary(request.text("name"))
                                            : store->add(request.text("name"), request.blob,
                                                         toStringList(request.params["hosts"]), expires));
    QJsonObject described = secret.describe();
    described["keyring"] = isInKeyring;
    co_return Message{described};
}

Task<Result<Message>> listSecrets(OperatorRequest request)
{
    GB_CO_LET(const auto store, request.engine->sandboxes().network().secrets());
    QJsonArray secrets;
    for (const Secret &secret : store->all())
        secrets += secret.describe();
    co_return Message{{{"secrets", secrets}}};
}

Task<Result<Message>> removeSecret(OperatorRequest request)
{
    GB_CO_LET(const auto store, request.engine->sandboxes().network().secrets());
    GB_CO_TRY(store->remove(request.text("name")));
    co_return Message();
}

} // namespace

OperatorMethods networkMethods()
{
    return {{"network.list", listNetwork},       {"network.watch", watchNetwork}, {"network.allow", allowHost},
            {"network.allow_write", allowWrite}, {"network.revoke", revokeGrant}, {"policy.reload", reloadPolicy},
            {"secret.add", addSecret},           {"secret.list", listSecrets},    {"secret.remove", removeSecret}};
}

} // namespace glovebox
