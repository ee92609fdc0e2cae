#include "ServiceAccount.h"

#include "Output.h"
#include "base/Files.h"
#include "base/Process.h"
#include "image/BuildNeeds.h"

#include <QDir>
#include <QScopeGuard>

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace glovebox {

namespace {

bool exitsWell(pid_t child)
{
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

Result<> addSubordinateIds()
{
    if (hasSubordinateIds(serviceAccountName))
        return {};
    const QByteArray range = freeSubordinateIds().toUtf8();
    return runAdministration("usermod", {"--add-subuids", range, "--add-subgids", range, serviceAccountName});
}

Result<> becomeServiceAccount()
{
    const passwd *account = getpwnam(serviceAccountName);
    if (!account || account->pw_uid == 0)
        return failure("There is no unprivileged account named %1.", serviceAccountName);
    const uid_t user = account->pw_uid;
    const gid_t group = account->pw_gid;
    if (initgroups(serviceAccountName, group) != 0 || setresgid(group, group, group) != 0 ||
        setresuid(user, user, user) != 0)
        return systemFailure(formatted("Cannot change to the %1 account", serviceAccountName));
    // Changing accounts hides /proc/PID from the process's own children.
    prctl(PR_SET_DUMPABLE, 1);

    // Root's environment may hold secrets, and names folders that the account cannot use.
    QMap<QByteArray, QByteArray> kept{{"HOME", serviceAccountFolder},
                                      {"USER", serviceAccountName},
                                      {"LOGNAME", serviceAccountName},
                                      {"LANG", "C.UTF-8"},
                                      {"PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}};
    for (const char *name : {"http_proxy", "https_proxy", "no_proxy", "TZ", "LIBVIRT_DEBUG", "GLOVEBOX_DEBIAN_MIRROR",
                             "GLOVEBOX_NPM_MIRROR"}) {
        if (qEnvironmentVariableIsSet(name))
            kept[name] = qgetenv(name);
    }
    clearenv();
    for (const auto &[name, value] : kept.asKeyValueRange())
        qputenv(name.constData(), value);
    return {};
}

bool accountCanUse(const QString &folder)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(becomeServiceAccount() && access(QFile::encodeName(folder).constData(), W_OK | X_OK) == 0 ? 0 : 1);
    return exitsWell(child);
}

/// What commands that need no engine have made there. Each folder goes last, so the account cannot swap its files.
void handOverRecords(const QString &home, const passwd &account)
{
    for (const char *name : {"keys", "search", "sessions"}) {
        const QFileInfo folder(home + '/' + name);
        if (folder.isSymLink())
            continue;
        for (const QFileInfo &file : QDir(folder.filePath()).entryInfoList(QDir::Files) + QFileInfoList{folder})
            std::ignore = lchown(QFile::encodeName(file.filePath()).constData(), account.pw_uid, account.pw_gid);
    }
}

Result<> createServiceAccount()
{
    // Two commands may start the engine at once.
    QDir().mkpath(serviceAccountFolder);
    const int folder = open(serviceAccountFolder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const auto unlock = qScopeGuard([folder] { close(folder); });
    if (folder < 0 || flock(folder, LOCK_EX) != 0)
        return systemFailure(formatted("Cannot open %1", serviceAccountFolder));

    if (!getpwnam(serviceAccountName)) {
        QByteArrayList arguments{"--system",           "--user-group", "--no-create-home", "--home-dir",
                                 serviceAccountFolder, "--shell",      "/usr/sbin/nologin"};
        if (getgrnam("kvm"))
            arguments << "--groups" << "kvm";
        GB_TRY(runAdministration("useradd", arguments << serviceAccountName));
    }
    const passwd *account = getpwnam(serviceAccountName);
    if (account && QFileInfo(serviceAccountFolder).ownerId() == 0)
        handOverRecords(serviceAccountFolder, *account);
    if (!account || fchown(folder, account->pw_uid, account->pw_gid) != 0)
        return systemFailure(formatted("Cannot give %1 to its account", serviceAccountFolder));
    return addSubordinateIds();
}

Result<Home> handOverHome(const Home &home)
{
    QDir().mkpath(home.data);
    const QString folder = QFileInfo(home.data).canonicalFilePath();
    const QByteArray path = QFile::encodeName(folder);
    const passwd *account = getpwnam(serviceAccountName);
    struct stat state{};
    if (!account || stat(path.constData(), &state) != 0 || !S_ISDIR(state.st_mode))
        return failure("Cannot make the folder %1.", home.data);
    if (state.st_uid != account->pw_uid) {
        const bool isShared = (state.st_mode & S_ISVTX) != 0 || folder.count('/') < 2;
        const bool isEmpty =
            QDir(folder).isEmpty(QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot);
        if (!isEmpty && (isShared || state.st_uid != 0)) {
            return badInput("Started by root, the engine gives its folder to the %1 account, and %2 is in other use. "
                            "Set GLOVEBOX_HOME to a folder of its own.",
                            serviceAccountName, home.data);
        }
        handOverRecords(folder, *account);
        if (chown(path.constData(), account->pw_uid, account->pw_gid) != 0 || chmod(path.constData(), S_IRWXU) != 0)
            return systemFailure("Cannot hand over " + home.data);
    }
    if (accountCanUse(home.data))
        return home;

    // The folder lies below one that only root can enter. The engine alone sees it in a second place.
    constexpr auto secondPlace = "/run/glovebox";
    const bool isPlaced = (mkdir(secondPlace, S_IRWXU) == 0 || errno == EEXIST) && unshare(CLONE_NEWNS) == 0 &&
                          mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
                          mount(path.constData(), secondPlace, nullptr, MS_BIND | MS_REC, nullptr) == 0;
    if (!isPlaced)
        return failure("The %1 account cannot enter %2. Set GLOVEBOX_HOME to a folder that it can reach.",
                       serviceAccountName, home.data);
    return Home::under(secondPlace);
}

} // namespace

Result<> runAdministration(const QString &program, QByteArrayList arguments)
{
    if (findProgram(program).isEmpty())
        return failure("Cannot set up the %1 account: %2 is not installed.", serviceAccountName, program);
    arguments.prepend(QFile::encodeName(findProgram(program)));
    std::vector<char *> argv;
    for (QByteArray &argument : arguments)
        argv.push_back(argument.data());
    argv.push_back(nullptr);
    pid_t child = 0;
    if (posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ) != 0 || !exitsWell(child))
        return failure("Cannot set up the %1 account: %2 failed.", serviceAccountName, program);
    return {};
}

Result<> doAsServiceAccount(const std::function<Result<>(const Home &)> &work)
{
    const pid_t child = fork();
    if (child == 0) {
        const Result<> done = enterServiceAccount(Home::under(serviceAccountFolder)).and_then(work);
        if (!done)
            printError(done.error().message);
        _exit(done ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return exitsWell(child) ? Result<>() : failure("Cannot set up the %1 account's folder.", serviceAccountName);
}

Result<Home> enterServiceAccount(const Home &home)
{
    GB_TRY(createServiceAccount());
    GB_LET(Home reached, handOverHome(home));
    // The programs may lie below a folder that only root can enter. This stays open for as long as the process runs.
    const int programs = open(QFile::encodeName(installedProgram({})).constData(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    GB_TRY(becomeServiceAccount());
    qputenv(programFolderVariable, formatted("/proc/%1/fd/%2", getpid(), programs).toUtf8());
    return reached;
}

} // namespace glovebox
