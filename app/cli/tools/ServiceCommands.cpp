// Sets the engine up as a service, apart from the account that operates it. base/ServiceLayout.h has the result.

#include "Output.h"
#include "Serve.h"
#include "ServiceAccount.h"
#include "Tools.h"
#include "base/Account.h"
#include "base/Clock.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/ServiceLayout.h"
#include "policy/Policy.h"
#include "record/SigningKey.h"
#include "record/StateFiles.h"

#include <QDir>
#include <QRegularExpression>

#include <thread>

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace glovebox {

namespace {

constexpr auto unitFile = "/etc/systemd/system/glovebox.service";

bool hasSystemd()
{
    return QFileInfo::exists("/run/systemd/system");
}

Result<> checkMayChangeService(const Invocation &invocation)
{
    if (geteuid() != 0)
        return failure(ErrorKind::Refused, "Only root can do this. Put sudo in front.");
    if (invocation.home.data != serviceAccountFolder)
        return badInput("The service lives in %1. Leave GLOVEBOX_HOME unset.", serviceAccountFolder);
    if (isHomeLocked(invocation.home))
        return failure("The engine is running. End it and its sandboxes first, with `sudo glovebox stop`.");
    return {};
}

/// Whoever can replace the programs decides everything.
Result<> checkProgramsAreRoots()
{
    const QString folder = QFileInfo(installedProgram({})).canonicalFilePath();
    if (folder.contains(QRegularExpression(R"([^\w./+@ -])")))
        return badInput("A service cannot be started from %1, for the characters in that path.", inQuotes(folder));
    QStringList paths;
    for (const QFileInfo &program : QDir(folder).entryInfoList({"glovebox", "glovebox-*"}, QDir::Files))
        paths += program.filePath();
    for (QString above = folder; !paths.contains(above); above = QFileInfo(above).path())
        paths += above;
    for (const QString &path : std::as_const(paths)) {
        struct stat state{};
        const bool isRoots = lstat(QFile::encodeName(path).constData(), &state) == 0 && state.st_uid == 0;
        const bool isShared = (state.st_mode & S_IWOTH) != 0 || ((state.st_mode & S_IWGRP) != 0 && state.st_gid != 0);
        if (!isRoots || isShared)
            return failure(ErrorKind::Refused,
                           "Others than root can change %1, and so the engine. Install Glovebox under /usr or "
                           "/usr/local, and run this command from there.",
                           visibleText(path));
    }
    return {};
}

/// The text of each --policy with all that it extends, by the name of its copy.
Result<QMap<QString, QString>> policiesNamedIn(const Invocation &invocation)
{
    QMap<QString, QString> texts;
    for (const QString &given : invocation.given["--policy"]) {
        GB_LET(const auto policy, PolicySource::load(given).and_then(Policy::parse));
        const QString name = QFileInfo(given).completeBaseName() + ".toml";
        if (texts.contains(name))
            return badInput("Two policies would be stored as %1. Rename one.", inQuotes(name));
        texts[name] = policy->resolvedText();
    }
    return texts;
}

Result<> storePolicies(const QMap<QString, QString> &texts)
{
    // Leaving --policy out must not lift an earlier choice.
    if (texts.isEmpty())
        return {};
    QDir folder(servicePoliciesFolder);
    if (!folder.removeRecursively() || !folder.mkpath("."))
        return systemFailure(formatted("Cannot make %1", servicePoliciesFolder));
    for (const auto &[name, text] : texts.asKeyValueRange())
        GB_TRY(writeFile(folder.filePath(name), text.toUtf8()));
    return {};
}

/// As the engine's account.
Result<> closeFoldersToOperator(const Home &home)
{
    GB_TRY(makeStateFolder(home, home.sessions()));
    if (!QDir(operatorRuntimeFolder).removeRecursively())
        return failure("Cannot remove %1.", operatorRuntimeFolder);
    const QByteArray sessions = QFile::encodeName(home.sessions());
    GB_TRY(runAdministration("setfacl", {"--recursive", "--physical", "--remove-all", sessions}));
    GB_TRY(runAdministration("setfacl", {"--remove-all", serviceAccountFolder}));
    return makePrivateFolder(home.sessions());
}

/// As the engine's account.
Result<> openFoldersToOperator(const Home &home, uid_t user)
{
    GB_TRY(closeFoldersToOperator(home));
    GB_TRY(makePrivateFolder(operatorRuntimeFolder));
    GB_LET(const QString signer, publicKeyOf(home));
    GB_TRY(writeFile(serviceSignerFile, signer.toUtf8() + '\n'));
    const QByteArray who = "user:" + QByteArray::number(user);
    const QByteArray sessions = QFile::encodeName(home.sessions());
    GB_TRY(runAdministration("setfacl", {"--modify", who + ":x", serviceAccountFolder, operatorRuntimeFolder}));
    GB_TRY(runAdministration("setfacl", {"--recursive", "--physical", "--modify", who + ":rX", sessions}));
    return runAdministration("setfacl", {"--default", "--modify", who + ":r", sessions});
}

/// Unlike Qt, rm cannot be led out of a folder that its owner changes meanwhile.
Result<> removeOperatorsFolder()
{
    return runAdministration("rm", {"--recursive", "--force", "--one-file-system", operatorFolder});
}

Result<> makeOperatorsFolder(const Home &home, uid_t user, gid_t group)
{
    if (operatorOfService() == user)
        return {};
    GB_TRY(removeOperatorsFolder());
    GB_TRY(makePrivateFolder(operatorFolder));
    if (!QFile::link(home.sessions(), Home{.data = operatorFolder}.sessions()) ||
        chown(operatorFolder, user, group) != 0)
        return systemFailure(formatted("Cannot give %1 to the operator", operatorFolder));
    return {};
}

Result<> startService()
{
    const QString program = QFileInfo(installedProgram("glovebox")).canonicalFilePath();
    if (!hasSystemd()) {
        printNote("This machine runs no systemd. After each boot, have root run `glovebox serve --on-demand`.");
        return runAdministration(program, {"serve", "--on-demand"});
    }
    const QString unit = QString::fromUtf8(resourceBytes(":/installer/glovebox.service.in"))
                             .replace("@programs@", QFileInfo(program).path())
                             .replace("default.target", "multi-user.target");
    GB_TRY(writeFile(unitFile, unit.toUtf8()));
    GB_TRY(runAdministration("systemctl", {"daemon-reload"}));
    GB_TRY(runAdministration("systemctl", {"enable", "--now", "glovebox.service"}));
    const QString socket = Home{.runtime = operatorRuntimeFolder}.operatorSocket();
    for (const Milliseconds deadline = uptime() + 60s; !QFileInfo::exists(socket); std::this_thread::sleep_for(50ms)) {
        if (uptime() > deadline)
            return failure("The engine did not start. See `journalctl --unit glovebox`.");
    }
    return {};
}

void warnOfWaysToRoot(const QString &account, gid_t ownGroup)
{
    for (const char *name : {"root", "sudo", "wheel", "admin", "docker", "lxd", "incus-admin", "libvirt", "disk"}) {
        const group *found = getgrnam(name);
        bool isMember = found && found->gr_gid == ownGroup;
        for (char **member = found ? found->gr_mem : nullptr; member && *member; ++member)
            isMember = isMember || account == *member;
        if (isMember)
            printNote(
                formatted("Warning: %1 is in the group %2, so a program of theirs may become root.", account, name));
    }
}

Result<int> installService(const Invocation &invocation)
{
    GB_TRY(checkMayChangeService(invocation));
    const QString account = invocation.value("ACCOUNT");
    const passwd *found = getpwnam(account.toLocal8Bit().constData());
    if (!found)
        return badInput("There is no account %1.", inQuotes(account));
    const uid_t user = found->pw_uid;
    const gid_t group = found->pw_gid;
    if (user == 0 || accountName(user) == serviceAccountName)
        return badInput("The operator is an ordinary account, and neither root nor %1.", serviceAccountName);
    GB_TRY(checkProgramsAreRoots());
    if (findProgram("setfacl").isEmpty())
        return failure("The operator reads sessions by an ACL, and setfacl is missing. Install acl.");
    GB_LET(const auto policies, policiesNamedIn(invocation));

    umask(S_IWGRP | S_IWOTH);
    GB_TRY(storePolicies(policies));
    GB_TRY(doAsServiceAccount([user](const Home &home) { return openFoldersToOperator(home, user); }));
    GB_TRY(makeOperatorsFolder(invocation.home, user, group));
    GB_TRY(startService());

    warnOfWaysToRoot(account, group);
    const bool hasPolicies = QFileInfo::exists(servicePoliciesFolder);
    const QString choice = hasPolicies ? formatted("They can start only the policies in %1.", servicePoliciesFolder)
                                       : "They can start any policy, with any secret, until --policy chooses for them.";
    return invocation.conclude(
        {{"operator", account}, {"policies", hasPolicies ? QJsonValue(servicePoliciesFolder) : QJsonValue()}},
        formatted("The engine runs as %1, and %2 is its operator. %3", serviceAccountName, account, choice));
}

Result<int> removeService(const Invocation &invocation)
{
    GB_TRY(checkMayChangeService(invocation));
    if (!operatorOfService())
        return failure(ErrorKind::NotFound, "The service is not installed.");
    if (hasSystemd() && QFileInfo::exists(unitFile))
        GB_TRY(runAdministration("systemctl", {"disable", "glovebox.service"}));
    QFile::remove(unitFile);
    GB_TRY(doAsServiceAccount(closeFoldersToOperator));
    GB_TRY(removeOperatorsFolder());
    QDir(servicePoliciesFolder).removeRecursively();
    QDir().rmdir(QFileInfo(servicePoliciesFolder).path());
    return invocation.conclude(
        {{"operator", QJsonValue()}},
        formatted("The service is removed. Its sessions, devices and secrets stay in %1.", serviceAccountFolder));
}

} // namespace

Commands serviceCommands()
{
    const Option policy{Option::Kind::Values, "--policy",
                        "Let the operator start this policy, and none that is not given; can be repeated", "POLICY"};
    return {{.name = "service",
             .help = "Run the engine under an account of its own, as a policy that names its approvers needs",
             .subcommands = {
                 {.name = "install",
                  .help = "As root: set the service up, and start it",
                  .options = {Option::argument("ACCOUNT", "The ordinary account that operates it"), policy},
                  .runAlone = installService},
                 {.name = "remove", .help = "As root: undo that, and keep the sessions", .runAlone = removeService}}}};
}

} // namespace glovebox
