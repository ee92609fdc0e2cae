#include "hypervisor/Monitor.h"

#include "base/Async.h"
#include "base/Clock.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QFile>

#include <thread>

namespace glovebox {

namespace {

/// QEMU 7.2 lacks "file:", and QEMU 11 refuses a plain file behind "fd:".
Result<> beginTransfer(const LibvirtDomain &domain, const QString &command, const QFile &file)
{
    constexpr int firstWithFileSets = 10;
    GB_LET(const QJsonObject version, askMonitor(domain, "query-version"));
    if (version["qemu"][u"major"].toInt() < firstWithFileSets) {
        GB_TRY(askMonitor(domain, "getfd", {{"fdname", "state"}}, file.handle()));
        GB_TRY(askMonitor(domain, command, {{"uri", "fd:state"}}));
        return {};
    }
    GB_LET(const QJsonObject added, askMonitor(domain, "add-fd", {}, file.handle()));
    const qint64 set = added["fdset-id"].toInteger();
    const auto begun = askMonitor(domain, command, {{"uri", formatted("file:/dev/fdset/%1", set)}});
    // The transfer has a descriptor of its own by now.
    std::ignore = askMonitor(domain, "remove-fd", {{"fdset-id", set}});
    return begun.map([](const QJsonObject &) {});
}

Result<> transferState(const LibvirtDomain &domain, const QString &command, const QFile &file)
{
    const QJsonArray capabilities{QJsonObject{{"capability", "x-ignore-shared"}, {"state", true}}};
    GB_TRY(askMonitor(domain, "migrate-set-capabilities", {{"capabilities", capabilities}}));
    GB_TRY(beginTransfer(domain, command, file));
    Milliseconds interval = 1ms;
    for (const Milliseconds deadline = uptime() + 10min; uptime() < deadline;
         interval = std::min(interval + 1ms, 20ms)) {
        GB_LET(const QJsonObject progress, askMonitor(domain, "query-migrate"));
        if (progress["status"] == "failed" || progress["status"] == "cancelled")
            return failure("%1.", visibleText(progress["error-desc"].toString("QEMU gave no reason")));
        if (progress["status"] == "completed") {
            // QEMU says so a moment before the VM can be resumed.
            GB_LET(const QJsonObject machine, askMonitor(domain, "query-status"));
            if (machine["status"] != "finish-migrate" && machine["status"] != "inmigrate")
                return {};
        }
        std::this_thread::sleep_for(interval);
    }
    std::ignore = askMonitor(domain, "migrate_cancel");
    return failure(ErrorKind::TimedOut, "QEMU did not finish.");
}

} // namespace

Result<QJsonObject> askMonitor(const LibvirtDomain &domain, const QString &command, const QJsonObject &arguments,
                               int descriptor)
{
    const QByteArray request = toJson(QJsonObject{{"execute", command}, {"arguments", arguments}});
    char *answer = nullptr;
    if (virDomainQemuMonitorCommandWithFiles(domain.get(), request.constData(), descriptor < 0 ? 0 : 1, &descriptor,
                                             nullptr, nullptr, &answer, 0) < 0)
        return libvirtFailure("QEMU did not answer");
    const std::unique_ptr<char, decltype(&free)> owner(answer, free);
    GB_LET(const QJsonObject reply, parseJsonObject(answer));
    if (reply.contains("error"))
        return failure("%1.", visibleText(reply["error"][u"desc"].toString()));
    return reply["return"].toObject();
}

Result<> saveMachineState(const LibvirtDomain &domain, const QString &path)
{
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly))
        return systemFailure(formatted("Cannot write %1", visibleText(path)));
    GB_TRY(askMonitor(domain, "migrate-set-parameters", {{"max-bandwidth", 1024 * GiB}}));
    const Result<> saved = transferState(domain, "migrate", file);
    return saved ? saved : within("Cannot save the VM", saved.error());
}

Result<> loadMachineState(const LibvirtDomain &domain, const QString &path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return systemFailure(formatted("Cannot read %1", visibleText(path)));
    const Result<> loaded = transferState(domain, "migrate-incoming", file);
    return loaded ? loaded : within("Cannot load the saved VM", loaded.error());
}

} // namespace glovebox
