#include "base/Worker.h"
#include "policy/Amendments.h"
#include "sandbox/network/SandboxNetwork.h"
#include "service/operator/OperatorRequest.h"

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
    co_return Message{networkStateOf(*request.sandbox)};
}

Task<Result<Message>> watchNetwork(OperatorRequest request)
{
    // A page makes hundreds of changes in a second, and each update has the whole state.
    constexpr Milliseconds betweenUpdates = 250ms;
    const auto &network = request.sandbox->context()->network;
    do {
        const qint64 sent = network ? network->activity().version() : -1;
        request.update(networkStateOf(*request.sandbox));
        co_await sleepFor(betweenUpdates, request.cancel);
        if (network)
            co_await network->activity().changed().waitUntil([&] { return network->activity().version() != sent; },
                                                             noTimeout, request.cancel);
    } while (request.sandbox->state() < Sandbox::State::Stopping && co_await request.drained());
    co_return Message();
}

Result<Endpoint> endpointNamedBy(const OperatorRequest &request)
{
    GB_LET(const quint16 port, parsePort(QString::number(request.params["port"].toInt(httpsPort))));
    return Endpoint::parse(request.text("host"), port);
}

Task<Result<Message>> tunnelHost(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const Endpoint endpoint, endpointNamedBy(request));
    GB_CO_LET(const auto policy, withTunnel(request.sandbox->context()->policy(), endpoint));
    GB_CO_TRY(co_await request.sandbox->context()->network->changePolicy(
        policy, "Stopped inspecting " + endpoint.toString(), request.by));
    co_return Message();
}

Task<Result<Message>> allowHost(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const Endpoint endpoint, endpointNamedBy(request));
    const bool wholeSite = request.params["site"].toBool();
    GB_CO_LET(const auto policy, withAllowed(request.sandbox->context()->policy(), endpoint, wholeSite));
    GB_CO_TRY(co_await request.sandbox->context()->network->changePolicy(
        policy, "Allowed " + HostGrant::of(endpoint, wholeSite).toString(), request.by));
    co_return Message();
}

Task<Result<Message>> allowWrite(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await request.sandbox->context()->network->allowWrite(request.text("write"), request.by));
    co_return Message();
}

Task<Result<Message>> revokeGrant(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await request.sandbox->context()->network->revoke(request.text("grant"), request.by));
    co_return Message();
}

Task<Result<Message>> reloadPolicy(OperatorRequest request)
{
    GB_CO_LET(const PolicySource source, PolicySource::fromJson(request.params["policy"].toObject()));
    GB_CO_LET(const auto parsed, co_await runBlocking([&source] { return Policy::parse(source); }));
    GB_CO_TRY(co_await request.running());
    const SandboxOptions &options = request.sandbox->context()->options;
    GB_CO_LET(const auto policy, options.opened(*parsed));
    const bool hadDemand = !options.policy->everyDemand().isEmpty();
    // What was granted or started so far had nobody's signature.
    if (!hadDemand && !policy->everyDemand().isEmpty())
        co_return failure(ErrorKind::Refused, "A policy that names approvers holds from a sandbox's start. Start a new "
                                              "sandbox with it.");
    if (hadDemand) {
        request.sandbox->context()->approvals->cancelAll("The policy changed.");
        request.sandbox->context()->grants->removeIf([](const TimedGrant &) { return true; });
    }
    QStringList warnings = policy->warnings();
    const Limits &before = options.policy->limits();
    if (policy->limits().memory != before.memory || policy->limits().cpus != before.cpus)
        warnings += "The running VM keeps its memory and its CPUs.";
    GB_CO_TRY(co_await request.sandbox->context()->network->changePolicy(policy, "Reloaded", request.by));
    co_return Message{{{"warnings", QJsonArray::fromStringList(warnings)}}};
}

} // namespace

OperatorMethods networkMethods()
{
    return {{"network.list", listNetwork},       {"network.watch", watchNetwork}, {"network.allow", allowHost},
            {"network.allow_write", allowWrite}, {"network.revoke", revokeGrant}, {"network.tunnel", tunnelHost},
            {"policy.reload", reloadPolicy}};
}

} // namespace glovebox
