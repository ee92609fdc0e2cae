// The operator's methods about what is stored: templates, kept disks and secrets.

#include "base/Json.h"
#include "engine/Engine.h"
#include "engine/OperatorSession.h"
#include "image/KeptDisks.h"
#include "vm/EngineSettings.h"

namespace glovebox {

namespace {

Task<Result<Message>> listTemplates(EngineCall call)
{
    QJsonArray templates;
    for (const TemplateInfo &info : co_await call.sandboxes->resources().images.list()) {
        const bool isSaved = !info.savedFrom.isEmpty();
        const bool isStale = !isSaved && EngineSettings::isStale(call.engine->home(), info.packagesAt);
        templates.append(QJsonObject{{"name", info.name},
                                     {"description", info.description},
                                     {"extends", info.extends},
                                     {"built_in", info.builtIn},
                                     {"built", info.built},
                                     {"current", info.current},
                                     {"size", info.sizeOnDisk},
                                     {"built_at", info.builtAt.toUTC().toString(Qt::ISODate)},
                                     {"age_ms", info.packagesAt.msecsTo(QDateTime::currentDateTime())},
                                     {"stale", isStale},
                                     {"saved_from", info.savedFrom},
                                     {"credentials", isSaved},
                                     {"problem", info.problem}});
    }
    co_return Message{{{"templates", templates}}};
}

/// They would keep the template's present image in use.
Task<> dropSparesOf(EngineCall call)
{
    if (const QString name = call.text("name"); !name.isEmpty())
        co_await call.sandboxes->spares().drop(name);
}

Task<Result<Message>> buildTemplate(EngineCall call)
{
    ImageStore &images = call.sandboxes->resources().images;
    const auto onProgress = [call](const BuildProgress &progress) {
        call.update({{"step", progress.step}, {"fraction", progress.fraction}});
    };
    co_await dropSparesOf(call);
    const auto build = call.params["force"].toBool() ? &ImageStore::rebuild : &ImageStore::ensure;
    GB_CO_LET(const auto image, co_await (images.*build)(call.text("name"), onProgress, call.cancel));
    co_return Message{{{"name", image->name}, {"hash", image->hash}}};
}

Task<Result<Message>> removeTemplate(EngineCall call)
{
    co_await dropSparesOf(call);
    GB_CO_TRY(co_await call.sandboxes->resources().images.remove(call.text("name")));
    co_return Message();
}

Task<Result<Message>> saveTemplate(EngineCall call)
{
    EngineResources &resources = call.sandboxes->resources();
    const QString name = call.text("name");
    const auto kept = KeptDisks(resources.home).find(call.text("id"));
    const auto sandbox = call.sandboxes->find(call.text("id"));
    if (!kept)
        GB_CO_TRY(sandbox);
    GB_CO_TRY(resources.images.checkNewName(name));
    if (sandbox) {
        GB_CO_TRY(co_await call.session->forward(*sandbox, call));
    } else {
        GB_CO_LET(const auto scratch, co_await resources.hypervisor.makeScratchFolder());
        GB_CO_TRY(co_await kept->saveAsTemplate(&resources.images, name, *scratch));
    }
    co_return Message{{{"name", name}, {"credentials", true}, {"saved_from", call.text("id")}}};
}

Task<Result<Message>> listKeptDisks(EngineCall call)
{
    QJsonArray disks;
    for (const auto &disk : KeptDisks(call.engine->home()).toJson()) {
        if (!call.sandboxes->find(disk[u"id"].toString()))
            disks += disk;
    }
    co_return Message{{{"disks", disks}}};
}

Task<Result<Message>> removeKeptDisk(EngineCall call)
{
    if (call.sandboxes->find(call.text("id")))
        co_return failure("Sandbox %1 still runs. `glovebox keep %1 --off` lets its disk go with it.", call.text("id"));
    KeptDisks disks(call.engine->home());
    GB_CO_TRY(co_await disks.remove(call.text("id")));
    co_return Message();
}

Task<Result<Message>> addSecret(EngineCall call)
{
    GB_CO_LET(const auto store, call.sandboxes->secrets());
    // The placeholder would stay, so approvers would see the same card for a request with another value.
    if (call.session->isLimited() && std::ranges::count(store->all(), call.text("name"), &Secret::name) > 0)
        co_return failure(ErrorKind::Refused, "On a service, only root may replace a secret. Remove it first.");
    const bool isCanary = call.params["canary"].toBool();
    bool isInKeyring = false;
    if (!isCanary) {
        GB_CO_TRY(co_await store->unlock(Prompt::IfLocked));
        isInKeyring = co_await runBlocking([vault = store->vault()] { return vault.moveToKeyring(); });
    }
    const QJsonValue lifetime = call.params["expires_in_ms"];
    const QDateTime expires =
        lifetime.isDouble() ? QDateTime::currentDateTimeUtc().addMSecs(lifetime.toInteger()) : QDateTime();
    GB_CO_LET(const Secret secret,
              isCanary ? store->addCanary(call.text("name"))
                       : store->add(call.text("name"), call.blob, toStringList(call.params["hosts"]), expires));
    co_await call.sandboxes->configureAll();
    QJsonObject described = secret.describe();
    described["keyring"] = isInKeyring;
    co_return Message{described};
}

Task<Result<Message>> listSecrets(EngineCall call)
{
    GB_CO_LET(const auto store, call.sandboxes->secrets());
    QJsonArray secrets;
    for (const Secret &secret : store->all())
        secrets += secret.describe();
    co_return Message{{{"secrets", secrets}}};
}

Task<Result<Message>> removeSecret(EngineCall call)
{
    GB_CO_LET(const auto store, call.sandboxes->secrets());
    GB_CO_TRY(store->remove(call.text("name")));
    co_await call.sandboxes->configureAll();
    co_return Message();
}

} // namespace

EngineMethods storeMethods()
{
    return {{"template.list", listTemplates}, {"template.build", buildTemplate}, {"template.remove", removeTemplate},
            {"template.save", saveTemplate},  {"disk.list", listKeptDisks},      {"disk.remove", removeKeptDisk},
            {"secret.add", addSecret},        {"secret.list", listSecrets},      {"secret.remove", removeSecret}};
}

} // namespace glovebox
