#include "image/ImageCache.h"

#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "image/FileLock.h"
#include "image/MirrorRecord.h"

#include <QDir>
#include <QDirIterator>
#include <QSet>

namespace glovebox {

namespace {

constexpr std::array diskParts{"disk", "kernel", "modules"};
constexpr auto manifestName = "/image.json";
/// Only a disk that was built here has one.
constexpr auto mirrorsName = "/mirrors";

// The VM is the wall, so the guest spares itself hardening and self-tests, which are slow when emulated. A panic
// resets the machine at once, which ends it.
constexpr auto bootArguments =
    "console=ttyS0 quiet panic=-1 mitigations=off init_on_alloc=0 randomize_kstack_offset=off cryptomgr.notests "
    "no_timer_check tsc=reliable nowatchdog audit=0 lsm=landlock ipv6.disable=1 i8042.nokbd i8042.noaux";

/// Notices a file that is missing, cut short or overwritten, without reading gigabytes.
QString fingerprint(const QString &path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return "missing";
    return formatted("%1:%2", file.size(), sha256(file.read(64 * KiB)).toHex());
}

} // namespace

struct ImageCache::Entry {
    QString folder;
    QString name;
    QJsonObject manifest;

    QDateTime builtAt() const { return QDateTime::fromMSecsSinceEpoch(manifest["builtAt"].toInteger()); }
    QStringList layers() const { return toStringList(manifest["layers"]); }

    /// Two versions of Glovebox that share the folder, and differ in the helper alone, leave each other's images be.
    bool servesAnotherVersionThan(const Entry &newest) const
    {
        return manifest["recipe"] != newest.manifest["recipe"] && manifest["session"] == newest.manifest["session"] &&
               manifest["files"][u"disk"] == newest.manifest["files"][u"disk"] &&
               builtAt() > newest.builtAt().addDays(-1);
    }

    bool isSound() const
    {
        const auto matches = [this](const char *part) {
            return manifest["files"][part] == fingerprint(folder + '/' + part);
        };
        return std::ranges::all_of(diskParts, matches) && matches("initrd");
    }
};

Result<> ImageCache::prepare() const
{
    GB_TRY(makePrivateFolder(layersFolder()));
    return makePrivateFolder(workFolder());
}

std::vector<ImageCache::Entry> ImageCache::entries(const QString &name) const
{
    std::vector<Entry> found;
    const QString pattern = (name.isEmpty() ? "*" : name) + ".*";
    for (const QFileInfo &info : QDir(m_folder).entryInfoList({pattern}, QDir::Dirs | QDir::NoDotAndDotDot)) {
        const QString folder = info.canonicalFilePath();
        const auto manifest = readFile(folder + manifestName, MiB).and_then(parseJsonObject);
        found.push_back({folder, info.baseName(), manifest.value_or(QJsonObject())});
    }
    std::ranges::sort(found, [](const Entry &a, const Entry &b) { return a.builtAt() > b.builtAt(); });
    return found;
}

QDateTime ImageCache::packagesTime(const Entry &entry) const
{
    QDateTime oldest = QFileInfo(entry.folder + "/disk").lastModified();
    for (const QString &layer : entry.layers()) {
        if (const QFileInfo file(layersFolder() + '/' + layer); file.exists())
            oldest = std::min(oldest, file.lastModified());
    }
    return oldest;
}

std::shared_ptr<const Image> ImageCache::open(const Recipe &recipe) const
{
    for (const Entry &entry : entries(recipe.name)) {
        if (entry.manifest["recipe"] != recipe.hash)
            continue;
        const auto lock = FileLock::tryAcquire(entry.folder, FileLock::Mode::Shared);
        if (!lock || !entry.isSound())
            continue;
        // Two builds of one recipe differ. The disk's fingerprint covers its random UUID.
        const QJsonArray identity{recipe.hash, entry.manifest["files"], bootArguments};
        const QByteArray mirrors = readFile(entry.folder + mirrorsName, MiB).value_or(QByteArray());
        auto held = std::make_shared<std::pair<Image, std::shared_ptr<FileLock>>>(
            Image{.name = recipe.name,
                  .hash = sha256(toJson(identity)).toHex(),
                  .kernel = entry.folder + "/kernel",
                  .initrd = entry.folder + "/initrd",
                  .disk = entry.folder + "/disk",
                  .kernelArguments = bootArguments,
                  .diskBytes = QFileInfo(entry.folder + "/disk").size(),
                  .folder = entry.folder,
                  .startsFromMemory = recipe.startsFromMemory,
                  .session = withMirrorRecord(recipe.session, mirrors),
                  .packagesAt = packagesTime(entry),
                  .holdsCredentials = !recipe.savedFrom.isEmpty()},
            *lock);
        return {held, &held->first};
    }
    return nullptr;
}

QString ImageCache::findDisk(const Recipe &recipe) const
{
    for (const Entry &entry : entries()) {
        if (entry.manifest["disk"] == recipe.diskHash && entry.isSound())
            return entry.folder;
    }
    return {};
}

Result<std::shared_ptr<const Image>> ImageCache::add(const Recipe &recipe, const QString &parts) const
{
    const QString staged = workFolder() + "/image";
    QDir(staged).removeRecursively();
    GB_TRY(makePrivateFolder(staged));
    for (const char *part : diskParts)
        GB_TRY(linkOrCopyFile(parts + '/' + part, staged + '/' + part));
    if (QFile::exists(parts + mirrorsName))
        GB_TRY(linkOrCopyFile(parts + mirrorsName, staged + mirrorsName));
    GB_LET(const QByteArray modules, readFile(staged + "/modules", 256 * MiB));
    GB_TRY(writeFile(staged + "/initrd", makeInitrd(recipe, modules)));

    QJsonObject files;
    for (const QFileInfo &file : QDir(staged).entryInfoList(QDir::Files)) {
        QFile::setPermissions(file.filePath(), QFile::ReadOwner | QFile::ReadGroup | QFile::ReadOther);
        files[file.fileName()] = fingerprint(file.filePath());
    }
    QJsonArray layers;
    for (const PackageLayer &layer : recipe.layers)
        layers << QFileInfo(layerFile(layer)).fileName();
    GB_TRY(writeFile(staged + manifestName, toJson(QJsonObject{{"recipe", recipe.hash},
                                                               {"disk", recipe.diskHash},
                                                               {"session", QString(recipe.session)},
                                                               {"layers", layers},
                                                               {"files", files},
                                                               {"builtAt", QDateTime::currentMSecsSinceEpoch()}})));
    if (!QDir().rename(staged, m_folder + '/' + recipe.name + '.' + randomId()))
        return systemFailure(formatted("Cannot put the image in %1", visibleText(m_folder)));
    if (auto image = open(recipe))
        return image;
    return failure("The image of %1 was damaged as it was written to %2.", recipe.name, visibleText(m_folder));
}

void ImageCache::describe(TemplateInfo &info, const Recipe *recipe) const
{
    QSet<QString> files;
    for (const Entry &entry : entries(info.name)) {
        for (QDirIterator file(entry.folder, QDir::Files, QDirIterator::Subdirectories); file.hasNext();)
            files << file.next();
        // The earlier layers count under the templates that this one extends.
        if (!entry.layers().isEmpty() && (!recipe || recipe->layers.back().templateName == info.name))
            files << layersFolder() + '/' + entry.layers().constLast();
        if (info.current || !entry.isSound())
            continue;
        info.current = recipe && entry.manifest["recipe"] == recipe->hash;
        if (info.current || !info.built) {
            info.builtAt = entry.builtAt();
            info.packagesAt = packagesTime(entry);
        }
        info.built = true;
    }
    for (const QString &file : files)
        info.sizeOnDisk += allocatedSize(file);
}

QStringList ImageCache::builtNames() const
{
    QStringList names;
    for (const Entry &entry : entries())
        names << entry.name;
    names.sort();
    names.removeDuplicates();
    return names;
}

Result<> ImageCache::remove(const QString &name) const
{
    const std::vector<Entry> doomed = entries(name);
    std::vector<std::shared_ptr<FileLock>> locks;
    for (const Entry &entry : doomed) {
        const auto lock = FileLock::tryAcquire(entry.folder, FileLock::Mode::Exclusive);
        if (!lock && lock.error().kind == ErrorKind::Refused)
            return failure("The image of %1 is in use. Remove the sandboxes that run on it first. If another engine "
                           "shares the images, stop that too: it may hold a spare.",
                           name);
        GB_LET(locks.emplace_back(), lock);
    }
    QSet<QString> layers;
    for (const Entry &entry : doomed) {
        for (const QString &layer : entry.layers())
            layers << layer;
        if (!QDir(entry.folder).removeRecursively())
            return systemFailure(formatted("Cannot delete %1", visibleText(entry.folder)));
    }
    sweepLayers(layers);
    return {};
}

void ImageCache::sweep(const QString &name) const
{
    const std::vector<Entry> all = entries(name);
    for (const Entry &entry : all) {
        if (entry.servesAnotherVersionThan(all.front()))
            continue;
        if (const auto lock = FileLock::tryAcquire(entry.folder, FileLock::Mode::Exclusive))
            QDir(entry.folder).removeRecursively();
    }
    sweepLayers({});
}

void ImageCache::sweepLayers(const QSet<QString> &evenIfRecent) const
{
    QStringList needed;
    for (const Entry &entry : entries())
        needed += entry.layers();
    // A recent layer may belong to a template whose set-up script is still being put right.
    const QDateTime recent = QDateTime::currentDateTime().addDays(-1);
    for (const QFileInfo &file : QDir(layersFolder()).entryInfoList(QDir::Files)) {
        if (!needed.contains(file.fileName()) &&
            (evenIfRecent.contains(file.fileName()) || file.lastModified() < recent))
            QFile::remove(file.filePath());
    }
}

} // namespace glovebox
