#include "doctor/Checks.h"

#include "base/Account.h"
#include "base/Units.h"
#include "confine/Trial.h"
#include "doctor/Finding.h"
#include "doctor/NetworkNotes.h"
#include "http/NetworkConfig.h"
#include "image/BuildNeeds.h"
#include "image/ImageStore.h"
#include "image/SavedTemplates.h"
#include "ocr/TextReader.h"
#include "record/RecordSettings.h"
#include "vm/Acceleration.h"
#include "vm/EngineSettings.h"
#include "vm/Firmware.h"
#include "vm/Jail.h"
#include "vm/VmNeeds.h"

#include <QDir>
#include <QStorageInfo>

#include <unistd.h>

namespace glovebox {

namespace {

QJsonObject checkFolder(const QString &folder)
{
    constexpr qint64 comfortableSpace = 6 * GiB;
    QFileInfo existing(folder);
    while (!existing.exists() && !existing.isRoot())
        existing.setFile(existing.path());
    if (!existing.isDir() || !existing.isWritable())
        return finding("state folder", "missing", "Cannot write to " + folder + '.',
                       "Set GLOVEBOX_HOME to a folder that you can write to.");
    const qint64 space = QStorageInfo(existing.filePath()).bytesAvailable();
    const QString detail = formatted("%1, %2 free.", folder, describeSize(space));
    if (space < comfortableSpace)
        return finding("state folder", "note", detail,
                       formatted("Free %1 for building the images.", describeSize(comfortableSpace)));
    return finding("state folder", "ok", detail);
}

QJsonObject checkSettings(const Home &home)
{
    const Result<> loaded = [&home]() -> Result<> {
        GB_TRY(EngineSettings::load(home));
        GB_TRY(NetworkConfig::load(NetworkConfig::fileIn(home)));
        GB_TRY(RecordSettings::load(home));
        return {};
    }();
    if (!loaded)
        return finding("settings", "missing", loaded.error().message, "No sandbox starts until the file is corrected.");
    return finding("settings", "ok");
}

QJsonObject checkTextReading()
{
    const auto reader = TextReader::load();
    if (!reader)
        return finding("reading the screen", "missing", {}, reader.error().message);
    const QStringList missing = (*reader)->missingLanguages().replaceInStrings("_", "-");
    if (missing.isEmpty())
        return finding("reading the screen", "ok");
    return finding("reading the screen", "note", "Labels in some languages cannot be read.",
                   "Install tesseract-ocr-" + missing.join(", tesseract-ocr-") + '.');
}

void addHostFindings(QJsonArray &findings)
{
    for (const VmNeed &need : vmNeeds())
        findings += need.isMet ? finding(need.name, "ok") : finding(need.name, "missing", {}, need.remedy);
    const Acceleration acceleration = Acceleration::detect();
    findings += acceleration.kvm
                    ? finding("KVM", "ok")
                    : finding("KVM", "note", "VMs use QEMU's emulation, which is slower.", acceleration.reason);
    for (const JailLayer &layer : jailLayers())
        findings += finding(layer.name, layer.isActive ? "ok" : "note", layer.detail);
    const auto missing = missingBuildNeeds();
    for (const MissingBuildNeed &need : missing)
        findings += finding(need.name, "missing", "Needed to build images.", need.remedy);
    if (missing.empty())
        findings += finding("image building", "ok");
}

/// Nothing on the host looks inside an imported disk, so this says what its guest may lack.
QJsonObject checkImportedDisk(const QString &name, const Hardware &hardware)
{
    if (const auto firmware = Firmware::find(hardware); !firmware)
        return finding("imported " + name, "note", "It cannot start.", firmware.error().message);
    return finding(
        "imported " + name, "note",
        "Unless its guest has the certificate, HTTPS fails. Unless it has the helper, so do exec, cp, the "
        "clipboard, the shell and editor tools, and typing beyond a US keyboard.",
        "`glovebox template kit FOLDER` writes both. Run its install.sh in the guest, then `glovebox template save`.");
}

} // namespace

Task<QJsonObject> checkConfinement(Home home)
{
    // A working folder that `run` would refuse says nothing about the machine.
    const Result<> tried = co_await tryConfinement(View::forAgent(home).value_or(View()));
    if (tried)
        co_return finding("confining a command", "ok");
    co_return finding("confining a command", "note", "`glovebox run` cannot confine here. " + tried.error().message,
                      confinementRemedy());
}

Task<QJsonArray> checkEngineNeeds(Home home)
{
    QJsonArray findings;
    findings += finding("engine account", "ok", accountName(geteuid()));
    findings += checkFolder(home.cache);
    findings += checkSettings(home);
    if (const auto network = NetworkConfig::load(NetworkConfig::fileIn(home))) {
        for (const QJsonObject &note :
             networkNotes(NetworkSurroundings::here(), network->proxy.has_value(), network->resolvedRanges))
            findings += note;
    }
    addHostFindings(findings);
    findings += checkTextReading();
    ImageStore images(home);
    for (const TemplateInfo &info : co_await images.list()) {
        const QString check = "template " + info.name;
        if (!info.problem.isEmpty())
            findings += finding(check, "note", info.problem, "Correct the template's files.");
        else if (info.built && info.current)
            findings += finding(check, "ok", describeSize(info.sizeOnDisk));
        else
            findings += finding(check, "note", info.built ? "Out of date." : "Not built.",
                                "It is built on first use, or by `glovebox template build " + info.name + "`.");
        if (const auto hardware = info.savedFrom.isEmpty() ? std::nullopt : SavedTemplates(home).hardwareOf(info.name))
            findings += checkImportedDisk(info.name, *hardware);
    }
    co_return findings;
}

} // namespace glovebox
