// The operator's methods for disks that were made elsewhere.

#include "engine/Engine.h"
#include "engine/OperatorSession.h"
#include "image/GuestKit.h"
#include "image/ImportedDisk.h"

namespace glovebox {

namespace {

Failure importNotBegun()
{
    return badInput("template.import_begin must come first.");
}

Task<Result<Message>> beginDiskImport(EngineCall call)
{
    EngineResources &resources = call.sandboxes->resources();
    call.session->diskImport().reset();
    const DiskImport::Request request{call.text("name"), call.params["size"].toInteger(), call.text("firmware"),
                                      call.params["tpm"].toBool(), call.params["virtio"].toBool()};
    GB_CO_LET(auto scratch, co_await resources.hypervisor.makeScratchFolder());
    const auto disk = std::make_shared<DiskImport>(request, std::move(scratch));
    GB_CO_TRY(co_await disk->begin(&resources.images));
    call.session->diskImport() = disk;
    co_return Message();
}

Task<Result<Message>> writeDiskPart(EngineCall call)
{
    const auto disk = call.session->diskImport();
    if (!disk)
        co_return importNotBegun();
    GB_CO_TRY(co_await disk->write(call.params["offset"].toInteger(-1), call.blob));
    co_return Message();
}

Task<Result<Message>> finishDiskImport(EngineCall call)
{
    // From here on no part can change the file that is being judged.
    const auto disk = std::exchange(call.session->diskImport(), nullptr);
    if (!disk)
        co_return importNotBegun();
    GB_CO_LET(const Hardware hardware, co_await disk->finish(&call.sandboxes->resources().images, call.cancel));
    QJsonObject imported = hardware.toJson();
    imported["name"] = disk->request().name;
    co_return Message{imported};
}

Task<Result<Message>> giveGuestKit(EngineCall call)
{
    const auto keys = call.sandboxes->resources().keys;
    GB_CO_LET(const QByteArray certificate, co_await runBlocking([&keys] { return keys->authorityCertificate(); }));
    co_return Message{{{"certificate", QString(certificate)}, {"installer", QString(kitInstaller())}}, kitHelper()};
}

} // namespace

EngineMethods importMethods()
{
    return {{"template.import_begin", beginDiskImport},
            {"template.import_part", writeDiskPart},
            {"template.import", finishDiskImport},
            {"template.kit", giveGuestKit}};
}

} // namespace glovebox
