#include "confine/MountView.h"

#include "base/Descriptor.h"

#include <QDir>

#include <filesystem>

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// A copy of the mounts at and below a path, which later changes to them do not touch.
struct MountCopy {
    QString path;
    Descriptor tree;
};

Result<> restrictMounts(int from, const char *path, quint64 attributes)
{
    mount_attr change{.attr_set = attributes};
    if (mount_setattr(from, path, AT_RECURSIVE | AT_EMPTY_PATH, &change, sizeof change) != 0)
        return systemFailure("Cannot make mounts read-only");
    return {};
}

/// A link is copied, and not followed.
Result<MountCopy> copyMounts(const QString &path, quint64 attributes)
{
    Descriptor tree(open_tree(AT_FDCWD, QFile::encodeName(path).constData(),
                              OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_SYMLINK_NOFOLLOW));
    if (!tree.isOpen())
        return systemFailure("Cannot copy the mount of " + visibleText(path));
    GB_TRY(restrictMounts(tree.number(), "", attributes));
    return MountCopy{path, std::move(tree)};
}

Result<> attachAt(const MountCopy &copy, const QString &path)
{
    if (move_mount(copy.tree.number(), "", AT_FDCWD, QFile::encodeName(path).constData(), MOVE_MOUNT_F_EMPTY_PATH) != 0)
        return systemFailure("Cannot mount " + visibleText(path));
    return {};
}

Result<> mountOnItself(const QString &path, quint64 attributes)
{
    GB_LET(const MountCopy copy, copyMounts(path, attributes));
    return attachAt(copy, path);
}

Result<> mountNew(const char *type, const QString &path, unsigned long flags, const QString &options = {})
{
    QDir().mkdir(path);
    if (mount(type, QFile::encodeName(path).constData(), type, MS_NOSUID | flags, qPrintable(options)) != 0)
        return systemFailure(formatted("Cannot mount %1 on %2", type, visibleText(path)));
    return {};
}

/// Those that exist, without links, and each folder before what it holds.
QStringList realPaths(const QStringList &paths)
{
    QStringList real;
    for (const QString &path : paths)
        real += QFileInfo(path).canonicalFilePath();
    real.removeAll(QString());
    real.removeDuplicates();
    real.sort();
    return real;
}

bool canBeRenamed(const QString &folder, const QString &path)
{
    struct statvfs system{};
    struct statx state{};
    return (statvfs(QFile::encodeName(folder).constData(), &system) != 0 || (system.f_flag & ST_RDONLY) == 0) &&
           statx(AT_FDCWD, QFile::encodeName(path).constData(), AT_SYMLINK_NOFOLLOW, 0, &state) == 0 &&
           (state.stx_attributes & STATX_ATTR_MOUNT_ROOT) == 0;
}

/// Makes the path lead where it does for good, since a mount point can be neither renamed nor removed.
Result<> pinPath(const QString &path)
{
    QString folder = "/";
    for (const QString &name : path.split('/', Qt::SkipEmptyParts)) {
        const QFileInfo step(QDir(folder).filePath(name));
        if (!step.exists())
            break;
        if (name != "." && name != ".." && canBeRenamed(folder, step.filePath()))
            GB_TRY(mountOnItself(step.filePath(), MOUNT_ATTR_NODEV));
        std::error_code noLink;
        const auto target = std::filesystem::read_symlink(QFile::encodeName(step.filePath()).constData(), noLink);
        if (!noLink)
            GB_TRY(pinPath(QDir(folder).filePath(QFile::decodeName(target.c_str()))));
        folder = step.canonicalFilePath();
    }
    return {};
}

/// Each with its path in the new /dev.
Result<std::vector<MountCopy>> copyHarmlessDevices()
{
    const QStringList names{"null", "zero", "full", "random", "urandom", "tty", "dri", "dxg", "kfd", "nvidia*"};
    std::vector<MountCopy> devices;
    for (const QFileInfo &device : QDir("/dev").entryInfoList(names, QDir::AllEntries | QDir::System)) {
        GB_LET(MountCopy copy, copyMounts(device.canonicalFilePath(), MOUNT_ATTR_RDONLY));
        devices.push_back({device.filePath(), std::move(copy.tree)});
    }
    // So that the terminal still has a name.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (const char *terminal = ttyname(stream)) {
            GB_LET(MountCopy copy, copyMounts(terminal, MOUNT_ATTR_RDONLY));
            devices.push_back({"/dev/console", std::move(copy.tree)});
            break;
        }
    }
    return devices;
}

Result<> replaceDevices(const std::vector<MountCopy> &devices)
{
    GB_TRY(mountNew("tmpfs", "/dev", MS_NODEV, "mode=755"));
    for (const MountCopy &device : devices) {
        struct stat state{};
        fstat(device.tree.number(), &state);
        if (S_ISDIR(state.st_mode))
            QDir().mkdir(device.path);
        else
            mknod(QFile::encodeName(device.path).constData(), S_IFREG, 0);
        GB_TRY(attachAt(device, device.path));
    }
    GB_TRY(mountNew("devpts", "/dev/pts", MS_NOEXEC, "newinstance,ptmxmode=666,mode=620"));
    for (const auto &[name, target] : {std::pair{"ptmx", "/dev/pts/ptmx"},
                                       {"fd", "/proc/self/fd"},
                                       {"stdin", "/proc/self/fd/0"},
                                       {"stdout", "/proc/self/fd/1"},
                                       {"stderr", "/proc/self/fd/2"}})
        QFile::link(target, QString("/dev/") + name);
    if (mkdir(privateTemporaryFolder, S_IRWXU) != 0)
        return systemFailure("Cannot make a temporary folder");
    return {};
}

/// Where the file system takes no overlay, the folder stays as it is.
void makeThrowaway(const QString &folder, qsizetype number)
{
    const QString changes = formatted("/dev/.changes/%1", number);
    const Descriptor lower(open(QFile::encodeName(folder).constData(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    QDir().mkpath(changes + "/upper");
    QDir().mkpath(changes + "/work");
    std::ignore = mountNew(
        "overlay", folder, MS_NODEV,
        formatted("userxattr,lowerdir=/proc/self/fd/%1,upperdir=%2/upper,workdir=%2/work", lower.number(), changes));
}

Result<> hidePath(const QString &path)
{
    if (QFileInfo(path).isDir())
        return mountNew("tmpfs", path, MS_NODEV | MS_RDONLY, "mode=555");
    GB_LET(const MountCopy nothing, copyMounts("/dev/null", MOUNT_ATTR_RDONLY));
    return attachAt(nothing, path);
}

Result<> replaceProcesses()
{
    GB_TRY(mountNew("proc", "/proc", MS_NODEV | MS_NOEXEC));
    // Root needs no capability to write the kernel's settings, and some of them name a program to run.
    for (const QFileInfo &entry : QDir("/proc").entryInfoList(QDir::AllEntries | QDir::NoDotAndDotDot)) {
        if (!entry.isSymbolicLink() && !entry.fileName().front().isDigit())
            GB_TRY(mountOnItself(entry.filePath(), MOUNT_ATTR_RDONLY));
    }
    return {};
}

} // namespace

Result<> enterView(const View &view)
{
    const QString work = QDir::currentPath();
    if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
        return systemFailure("Cannot make mounts of its own");
    GB_LET(const std::vector<MountCopy> devices, copyHarmlessDevices());
    std::vector<MountCopy> writable;
    for (const QString &path : realPaths(view.writable)) {
        GB_LET(MountCopy copy, copyMounts(path, MOUNT_ATTR_NODEV));
        writable.push_back(std::move(copy));
    }
    GB_TRY(restrictMounts(AT_FDCWD, "/", MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV));
    GB_TRY(replaceDevices(devices));

    for (const MountCopy &copy : writable)
        GB_TRY(attachAt(copy, copy.path));
    const QStringList writablePaths = realPaths(view.writable);
    const QStringList throwaway = realPaths(view.throwaway);
    for (const QString &folder : throwaway) {
        const auto liesInIt = [&folder](const QString &path) { return (path + '/').startsWith(folder + '/'); };
        if (std::ranges::none_of(writablePaths, liesInIt))
            makeThrowaway(folder, throwaway.indexOf(folder));
    }
    for (const QString &path : view.pinned + view.readOnly + view.hidden)
        GB_TRY(pinPath(path));
    for (const QString &path : realPaths(view.readOnly)) {
        if (!writablePaths.contains(path))
            GB_TRY(mountOnItself(path, MOUNT_ATTR_RDONLY));
    }
    for (const QString &path : realPaths(view.hidden)) {
        if (QFileInfo::exists(path))
            GB_TRY(hidePath(path));
    }
    GB_TRY(replaceProcesses());
    // Until now, it stands on the mount that was covered.
    if (!QDir::setCurrent(work))
        return systemFailure("Cannot enter " + visibleText(work));
    return {};
}

} // namespace glovebox
