#include "image/ImportedDisk.h"

#include "base/Files.h"
#include "base/Json.h"
#include "base/Process.h"
#include "base/Units.h"
#include "image/Recipe.h"
#include "vm/Firmware.h"
#include "vm/HostFigures.h"
#include "vm/Jail.h"

#include <QFileInfo>

namespace glovebox {

namespace {

constexpr qint64 largestImportedDisk = 2048 * GiB;
constexpr qint64 diskSectorSize = 512;

QString uploadIn(const QString &folder)
{
    return folder + "/upload";
}

/// A full disk would stop every sandbox's log.
Result<> checkRoomForImport(const QString &folder, qint64 bytes)
{
    constexpr qint64 keptFree = 2 * GiB;
    const qint64 free = freeSpaceAt(folder);
    if (bytes < 0 || bytes > free - keptFree)
        return failure("The disk does not fit: the engine's folder has %1 free, and keeps %2 of that.",
                       describeSize(free), describeSize(keptFree));
    return {};
}

/// The format, if the file is a whole disk in one that is accepted. `untrusted` is what `qemu-img info` says.
Result<QString> acceptedDiskFormat(const QJsonObject &untrusted)
{
    static const QStringList formats{"qcow2", "raw", "vdi", "vhdx", "vpc"};
    const QString remedy = "If you trust it, `qemu-img convert -O qcow2` makes a file that can be imported.";
    QString format = untrusted["format"].toString();
    if (untrusted["encrypted"].toBool())
        return badInput("The file is encrypted. Import a decrypted copy.");
    if (!formats.contains(format))
        return badInput("The file's format is %1, and not one of %2. %3", inQuotes(elided(format, 20)),
                        formats.join(", "), remedy);
    if (untrusted.contains("backing-filename"))
        return badInput("The file has a backing file, so it is not a whole disk. %1", remedy);
    if (!untrusted["format-specific"][u"data"][u"data-file"].isUndefined())
        return badInput("The file has an external data file, so it is not a whole disk. %1", remedy);
    if (const qint64 size = untrusted["virtual-size"].toInteger(-1); size < 0 || size > largestImportedDisk)
        return badInput("The disk is larger than %1.", describeSize(largestImportedDisk));
    return format;
}

Task<Result<QJsonObject>> askJailedQemuImg(QString jail, JailPlan plan, QStringList arguments)
{
    const auto answer = co_await runProgram(jail, plan.arguments() + arguments + QStringList{"--output=json"}, 10min);
    if (!answer)
        co_return badInput("The file cannot be read as a disk. %1", answer.error().message);
    co_return parseJsonObject(*answer);
}

Task<Result<>> convertToRaw(QString folder, QString target)
{
    const QString source = uploadIn(folder);
    GB_CO_LET(const QString jail, co_await runBlocking([&] { return installJail(folder); }));
    JailPlan plan{.program = QFileInfo(findProgram("qemu-img")).canonicalFilePath(), .readable = {source}};
    if (plan.program.isEmpty())
        co_return failure("qemu-img is not installed. Run `glovebox doctor` for the remedy.");
    GB_CO_LET(const QJsonObject info, co_await askJailedQemuImg(jail, plan, {"info", source}));
    GB_CO_LET(const QString format, acceptedDiskFormat(info));
    // A small file can unpack to a great deal. As qcow2, it would take about what the sparse result does.
    GB_CO_LET(const QJsonObject measured,
              co_await askJailedQemuImg(jail, plan, {"measure", "-f", format, "-O", "qcow2", source}));
    GB_CO_TRY(checkRoomForImport(folder, measured["required"].toInteger(-1)));
    plan.writable = {target};
    const QStringList convert{"convert", "-f", format, "-O", "raw", source, target};
    const auto converted = co_await runProgram(jail, plan.arguments() + convert, 6h);
    co_return converted ? Result<>() : within("Cannot convert the disk", converted.error());
}

/// Whether a raw disk that can boot has a GPT. This only compares the bytes at two fixed places.
Result<bool> hasGuidPartitions(const QString &disk)
{
    QFile file(disk);
    if (!file.open(QIODevice::ReadOnly) || file.size() > largestImportedDisk)
        return failure("The converted disk cannot be used.");
    const QByteArray start = file.read(2 * diskSectorSize);
    if (start.mid(diskSectorSize - 2, 2) != "\x55\xaa")
        return badInput("The disk has no boot signature. It must be a whole disk with a boot loader, and not one "
                        "partition or an archive.");
    return start.mid(diskSectorSize).startsWith("EFI PART");
}

} // namespace

std::optional<Hardware> hardwareIn(const QByteArray &session)
{
    return Hardware::fromJson(parseJsonObject(session).value_or(QJsonObject()).value("machine"));
}

DiskImport::DiskImport(Request request, std::shared_ptr<const QString> scratch)
    : m_request(std::move(request)), m_scratch(std::move(scratch))
{
}

DiskImport::~DiskImport()
{
    detach(runBlocking([scratch = std::move(m_scratch)]() mutable { scratch.reset(); }));
}

Task<Result<>> DiskImport::begin(ImageStore *images)
{
    GB_CO_TRY(images->checkNewName(m_request.name));
    if (!QStringList{"", "bios", "uefi"}.contains(m_request.firmware))
        co_return badInput("The firmware is bios or uefi, and not %1.", inQuotes(m_request.firmware));
    if (m_request.size < diskSectorSize || m_request.size > largestImportedDisk)
        co_return badInput("A disk's file holds between %1 bytes and %2.", diskSectorSize,
                           describeSize(largestImportedDisk));
    GB_CO_TRY(Firmware::find({.uefi = m_request.firmware == "uefi", .tpm = m_request.tpm}));
    co_return co_await m_writer.run([this]() -> Result<> {
        GB_TRY(writeFile(uploadIn(*m_scratch), {}));
        return QFile::resize(uploadIn(*m_scratch), m_request.size) ? Result<>()
                                                                   : systemFailure("Cannot store the disk");
    });
}

Task<Result<>> DiskImport::write(qint64 offset, QByteArray untrusted)
{
    if (offset < 0 || offset > m_request.size - untrusted.size())
        co_return badInput("The part lies outside the file.");
    co_return co_await m_writer.run([&]() -> Result<> {
        GB_TRY(checkRoomForImport(*m_scratch, untrusted.size()));
        QFile file(uploadIn(*m_scratch));
        const bool isWritten = file.open(QIODevice::ReadWrite | QIODevice::Unbuffered) && file.seek(offset) &&
                               file.write(untrusted) == untrusted.size();
        return isWritten ? Result<>() : failure("Cannot store the disk: %1.", file.errorString());
    });
}

Task<Result<Hardware>> DiskImport::finish(ImageStore *images, CancelToken cancel)
{
    const QString folder = QFileInfo(*m_scratch).canonicalFilePath();
    GB_CO_TRY(co_await m_writer.run([&]() -> Result<> {
        // An image has these parts, though firmware needs only the first.
        for (const char *part : {"/disk", "/kernel", "/modules"})
            GB_TRY(writeFile(folder + part, {}));
        return {};
    }));
    GB_CO_TRY(co_await convertToRaw(folder, folder + "/disk"));
    GB_CO_LET(const bool hasGpt, co_await m_writer.run([&] {
        QFile::remove(uploadIn(folder));
        return hasGuidPartitions(folder + "/disk");
    }));
    const Hardware hardware{m_request.firmware.isEmpty() ? hasGpt : m_request.firmware == "uefi", m_request.tpm,
                            m_request.virtio};
    GB_CO_TRY(Firmware::find(hardware));
    if (cancel.isCancelled())
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    GB_CO_TRY(co_await images->save({.name = m_request.name,
                                     .session = toJson(QJsonObject{{"machine", hardware.toJson()}}),
                                     .startsFromMemory = false,
                                     .savedFrom = importedOrigin},
                                    folder));
    co_return hardware;
}

} // namespace glovebox
