#include "image/KeptDisks.h"

#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Process.h"
#include "base/Units.h"
#include "image/Recipe.h"
#include "vm/Jail.h"
#include "vm/MachineSpec.h"

#include <QDir>
#include <QStorageInfo>

namespace glovebox {

namespace {

/// In the jail, because a subverted QEMU could have made the overlay name any of the user's files as its base.
Task<Result<>> flattenOverlay(QString jail, DiskFolder disk, QString targetFolder)
{
    const auto real = [](const QString &path) { return QFileInfo(path).canonicalFilePath(); };
    const QString source = real(disk.path);
    const QString overlay = DiskFolder{source}.overlay();
    const QString target = real(targetFolder) + "/disk";
    GB_CO_TRY(writeFile(target, {}));
    const JailPlan plan{.program = real(findProgram("qemu-img")),
                        .readable = {overlay, source + '/' + baseDiskName},
                        .writable = {target}};
    // The formats are named, so nothing that the guest wrote is taken for a header.
    const QStringList convert{"convert", "-f", "qcow2", "-O", "raw", overlay, target};
    const auto converted = co_await runProgram(jail, plan.arguments() + convert, 1h);
    co_return converted ? Result<>() : within("Cannot convert the disk", converted.error());
}

} // namespace

Result<> DiskFolder::furnish(const QString &sandbox, const Image &image) const
{
    for (const auto &[part, name] : {std::pair{"disk", baseDiskName}, {"kernel", "kernel"}, {"modules", "modules"}}) {
        QFile::remove(path + '/' + name);
        GB_TRY(linkOrCopyFile(image.folder + '/' + part, path + '/' + name));
    }
    return writeFile(manifest(), toJson(QJsonObject{{"sandbox", sandbox},
                                                    {"template", image.name},
                                                    {"session", QString(image.session)},
                                                    {"startsFromMemory", image.startsFromMemory}}));
}

Task<Result<>> DiskFolder::saveAsTemplate(ImageStore *images, QString name, QString scratch) const
{
    GB_CO_LET(const QJsonObject json, readFile(manifest(), MiB).and_then(parseJsonObject));
    const QString parts = scratch + "/parts";
    GB_CO_TRY(makePrivateFolder(parts));
    GB_CO_LET(const QString jail, co_await runBlocking([&] { return installJail(scratch); }));
    GB_CO_TRY(co_await flattenOverlay(jail, *this, parts));
    for (const char *part : {"/kernel", "/modules"})
        GB_CO_TRY(co_await runBlocking([&] { return linkOrCopyFile(path + part, parts + part); }));
    co_return co_await images->save({.name = name,
                                     .session = json["session"].toString().toUtf8(),
                                     .startsFromMemory = json["startsFromMemory"].toBool(),
                                     .savedFrom = json["sandbox"].toString()},
                                    parts);
}

Task<Result<>> KeptDisks::keep(const QString &sandbox, const std::shared_ptr<const Image> &image,
                               const QString &overlay, bool isFinal)
{
    return runBlocking([=, *this]() -> Result<> {
        GB_TRY(makePrivateFolder(m_folder));
        if (!isFinal && QStorageInfo(m_folder) != QStorageInfo(overlay))
            return {};
        const DiskFolder kept{m_folder + '/' + sandbox};
        GB_TRY(makePrivateFolder(kept.path));
        QFile::remove(kept.overlay());
        GB_TRY(linkOrCopyFile(overlay, kept.overlay()));
        return kept.furnish(sandbox, *image);
    });
}

Result<DiskFolder> KeptDisks::find(const QString &sandbox) const
{
    DiskFolder kept{m_folder + '/' + sandbox};
    if (isPlainName(sandbox) && QFileInfo::exists(kept.path))
        return kept;
    return failure(ErrorKind::NotFound, "No disk of %1 is kept. `glovebox disk list` shows them.", inQuotes(sandbox));
}

Task<Result<>> KeptDisks::remove(const QString &sandbox)
{
    return runBlocking([=, *this]() -> Result<> {
        GB_LET(const DiskFolder kept, find(sandbox));
        return QDir(kept.path).removeRecursively() ? Result<>()
                                                   : systemFailure("Cannot delete " + visibleText(kept.path));
    });
}

QJsonArray KeptDisks::toJson() const
{
    QJsonArray disks;
    for (const QFileInfo &folder :
         QDir(m_folder).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time | QDir::Reversed)) {
        const DiskFolder kept{folder.filePath()};
        const QJsonObject json = readFile(kept.manifest(), MiB).and_then(parseJsonObject).value_or(QJsonObject());
        disks += QJsonObject{{"id", folder.fileName()},
                             {"template", json["template"].toString()},
                             {"kept_at", QFileInfo(kept.overlay()).lastModified().toUTC().toString(Qt::ISODate)},
                             {"size", allocatedSize(kept.overlay())},
                             {"path", QDir(QFileInfo(m_folder).path()).relativeFilePath(kept.overlay())}};
    }
    return disks;
}

} // namespace glovebox
