// The operator's methods about the approvers' page and their devices. The page's process is believed in nothing that
// decides: it only carries signatures.

#include "base/Json.h"
#include "engine/Engine.h"
#include "engine/OperatorSession.h"
#include "passkey/Passkey.h"

#include <QUrl>

namespace glovebox {

namespace {

Result<QJsonObject> deviceListing(const Approvers &approvers)
{
    GB_LET(const auto all, approvers.devicesWithGroups());
    QJsonArray devices;
    for (const QJsonObject &device : all)
        devices += device;
    return QJsonObject{
        {"devices", devices}, {"url", approvers.origin}, {"problems", QJsonArray::fromStringList(approvers.problems)}};
}

Task<Result<Message>> listDevices(EngineCall call)
{
    GB_CO_LET(const QJsonObject listing, deviceListing(call.engine->approvers()));
    co_return Message{listing};
}

Task<Result<Message>> watchDevices(EngineCall call)
{
    const Approvers &approvers = call.engine->approvers();
    qint64 sent = -1;
    while (co_await approvers.changed.waitUntil([&] { return approvers.version != sent; }, noTimeout, call.cancel) &&
           co_await call.drained()) {
        sent = approvers.version;
        const auto listing = deviceListing(approvers);
        call.update(listing ? *listing : QJsonObject{{"problems", QJsonArray{listing.error().message}}});
    }
    co_return Message();
}

Task<Result<Message>> pairDevice(EngineCall call)
{
    // For a page that reconnects to an engine which this very command has started.
    constexpr Milliseconds reconnection = 3s;
    Approvers &approvers = call.engine->approvers();
    GB_CO_LET(const QString code, approvers.devices.invite(call.text("person")));
    GB_CO_LET(const auto invitation, approvers.devices.invitation(code));
    const bool isServed =
        co_await approvers.changed.waitUntil([&] { return !approvers.origin.isEmpty(); }, reconnection, call.cancel);
    if (isServed) {
        call.update({{"link", approvers.origin + "/#pair=" + code},
                     {"expires_in_ms", qint64(Milliseconds(Devices::invitationLife).count())}});
    }
    const auto device = co_await invitation.taken.waitFor(isServed ? Devices::invitationLife : 0ms, call.cancel);
    approvers.devices.withdraw(code);
    if (!isServed)
        co_return failure("The page is not being served. Start `glovebox web` first.");
    if (!device)
        co_return failure(ErrorKind::TimedOut, "No device used the code in time.");
    co_return Message{*device};
}

Task<Result<Message>> revokeDevice(EngineCall call)
{
    GB_CO_TRY(call.engine->approvers().devices.revoke(call.text("id")));
    call.engine->approvers().noteChange();
    co_return Message();
}

Task<Result<Message>> setGroup(EngineCall call)
{
    Approvers &approvers = call.engine->approvers();
    GB_CO_LET(const auto devices, approvers.devices.all());
    GB_CO_TRY(approvers.groups.set(call.text("group"), toStringList(call.params.value("people")), devices));
    approvers.noteChange();
    co_return Message();
}

Task<Result<Message>> servePage(EngineCall call)
{
    Approvers &approvers = call.engine->approvers();
    if (!approvers.origin.isEmpty())
        co_return failure(ErrorKind::Refused, "Another `glovebox web` serves this engine, at %1.", approvers.origin);
    const QUrl url(call.text("url"), QUrl::StrictMode);
    GB_CO_LET(const QString host, canonicalHost(url.host()));
    approvers.origin = call.text("url");
    co_await call.sandboxes->reservePage(
        {{"host", host}, {"port", url.port(httpsPort)}, {"own_port", call.params.value("port")}});
    approvers.noteChange();
    call.update({});

    co_await sleepFor(noTimeout, call.cancel);
    approvers.origin.clear();
    approvers.problems.clear();
    approvers.noteChange();
    co_await call.sandboxes->reservePage({});
    co_return Message();
}

Task<Result<Message>> reportOnPage(EngineCall call)
{
    call.engine->approvers().problems = toStringList(call.params.value("problems"));
    call.engine->approvers().noteChange();
    co_return Message();
}

Task<Result<Message>> describeInvitation(EngineCall call)
{
    GB_CO_LET(const auto invitation, call.engine->approvers().devices.invitation(call.text("code")));
    co_return Message{{{"person", invitation.person}}};
}

Task<Result<Message>> enrolDevice(EngineCall call)
{
    Approvers &approvers = call.engine->approvers();
    GB_CO_LET(const QJsonObject device, approvers.devices.enrol(call.text("code"), call.params, approvers.origin));
    approvers.noteChange();
    co_return Message{device};
}

Result<QJsonObject> signerOf(const EngineCall &call)
{
    return call.engine->approvers().devices.findByCredential(call.params["assertion"][u"credential"].toString());
}

Task<Result<Message>> identifyDevice(EngineCall call)
{
    GB_CO_LET(const QJsonObject device, signerOf(call));
    GB_CO_LET(const Passkey passkey, Passkey::fromJson(device));
    GB_CO_TRY(passkey.check(call.params.value("assertion").toObject(), fromBase64Url(call.params.value("challenge"))));
    co_return Message{device};
}

/// The sandbox's process checks the signature, since it holds the card. No client can call its method.
Task<Result<Message>> decideAsDevice(EngineCall call)
{
    GB_CO_LET(const QJsonObject device, signerOf(call));
    GB_CO_LET(const auto sandbox, call.sandboxes->findByApproval(call.text("id")));
    GB_CO_LET(const auto paired, call.engine->approvers().devicesWithGroups());
    QJsonObject roster;
    for (const QJsonObject &one : paired)
        roster[one["id"].toString()] = one["groups"];
    call.method = "approval.decide_signed";
    call.params["roster"] = roster;
    call.params["device"] = device;
    co_return co_await call.session->forward(sandbox, call);
}

Task<Result<Message>> haltAsDevice(EngineCall call)
{
    GB_CO_LET(const QJsonObject device, call.engine->approvers().devices.find(call.text("device")));
    co_await call.sandboxes->setHalted(true, {device["person"].toString(), "web"});
    co_return Message();
}

} // namespace

EngineMethods deviceMethods()
{
    return {{"device.list", listDevices},    {"device.watch", watchDevices},
            {"device.pair", pairDevice},     {"device.revoke", revokeDevice},
            {"device.group", setGroup},      {"page.serve", servePage},
            {"page.report", reportOnPage},   {"page.invitation", describeInvitation},
            {"page.enrol", enrolDevice},     {"page.identify", identifyDevice},
            {"page.decide", decideAsDevice}, {"page.halt", haltAsDevice}};
}

} // namespace glovebox
