#include "vm/MachineSpec.h"

#include "base/Ids.h"
#include "base/Process.h"
#include "vm/DomainXml.h"

#include <QDir>

namespace glovebox {

QJsonObject MachineSpec::toJson() const
{
    return {{"name", name},
            {"memory", memory},
            {"cpus", cpus},
            {"width", screen.width()},
            {"height", screen.height()},
            {"kernel", kernel},
            {"initrd", initrd},
            {"arguments", kernelArguments},
            {"base", baseDisk},
            {"mtu", mtu},
            {"overlay", startingOverlay},
            {"memory_file", memoryFile},
            {"awaits_state", awaitsState},
            {"hardware", hardware ? hardware->toJson() : QJsonValue()}};
}

MachineSpec MachineSpec::fromJson(const QJsonObject &json)
{
    const auto text = [&json](const char *key) { return json[key].toString(); };
    return {text("name"),
            json["memory"].toInteger(),
            json["cpus"].toInt(),
            {json["width"].toInt(), json["height"].toInt()},
            text("kernel"),
            text("initrd"),
            text("arguments"),
            text("base"),
            json["mtu"].toInt(),
            text("overlay"),
            text("memory_file"),
            json["awaits_state"].toBool(),
            Hardware::fromJson(json["hardware"])};
}

QString stateFormat(MachineSpec spec, const Acceleration &acceleration)
{
    // Where the files lie makes no difference.
    for (QString *text : {&spec.name, &spec.kernel, &spec.initrd, &spec.baseDisk})
        text->clear();
    const QFileInfo emulator(findProgram("qemu-system-x86_64"));
    const QString all = formatted("%1 %2 %3 %4", domainXml(spec, {}, {}, acceleration.kvm), emulator.size(),
                                  emulator.lastModified().toSecsSinceEpoch(), acceleration.processor);
    return sha256(all.toUtf8()).toHex();
}

void removeMachineFiles(const QString &folder)
{
    // libvirt clears its part only for VMs that it can still reach. A process id left there might later be another's.
    static const QList<std::pair<QString, QStringList>> leftovers{
        {"", {"vm-*", "scratch-*"}},
        {"/libvirt/log/qemu", {"*.log"}},
        {"/libvirt/lib/qemu", {"domain-*"}},
        {"/libvirt/lib/qemu/channel/target", {"domain-*"}},
        {"/libvirt/run/qemu/channel", {"*-*"}},
        {"/libvirt/run/qemu", {"*.xml", "*.pid"}},
    };
    for (const auto &[place, names] : leftovers) {
        for (const QFileInfo &entry :
             QDir(folder + place).entryInfoList(names, QDir::AllEntries | QDir::NoDotAndDotDot)) {
            if (entry.isDir())
                QDir(entry.filePath()).removeRecursively();
            else if (entry.fileName() != "driver.pid")
                QFile::remove(entry.filePath());
        }
    }
}

} // namespace glovebox
