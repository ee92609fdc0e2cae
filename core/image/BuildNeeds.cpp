#include "image/BuildNeeds.h"

#include "base/Files.h"
#include "base/Home.h"
#include "base/Packages.h"
#include "base/Process.h"
#include "base/Units.h"

#include <QFile>

#include <pwd.h>
#include <unistd.h>

namespace glovebox {

namespace {

constexpr int idsNeeded = 65536;

QByteArray systemFile(const QString &path)
{
    return readFile(path, 16 * MiB).value_or(QByteArray()).trimmed();
}

bool givesEnoughIds(const QString &file, const QByteArray &account)
{
    return std::ranges::any_of(systemFile(file).split('\n'), [&](const QByteArray &line) {
        const QList<QByteArray> fields = line.split(':');
        return fields.size() == 3 && fields[0] == account && fields[2].toLongLong() >= idsNeeded;
    });
}

} // namespace

bool hasSubordinateIds(const QByteArray &account)
{
    return givesEnoughIds("/etc/subuid", account) && givesEnoughIds("/etc/subgid", account);
}

QString freeSubordinateIds()
{
    qint64 first = 100000;
    for (const QByteArray &line : (systemFile("/etc/subuid") + '\n' + systemFile("/etc/subgid")).split('\n')) {
        const QList<QByteArray> fields = line.split(':');
        first = std::max(first, fields.value(1).toLongLong() + fields.value(2).toLongLong());
    }
    return formatted("%1-%2", first, first + idsNeeded - 1);
}

std::vector<MissingBuildNeed> missingBuildNeeds()
{
    std::vector<MissingBuildNeed> missing;
    const auto install = [](const QString &inDebian, const QString &inFedora) {
        return formatted("Run `%1`.", installCommand(inDebian, inFedora));
    };
    for (const auto &[program, inDebian, inFedora] : {std::tuple{"mmdebstrap", "mmdebstrap", "mmdebstrap"},
                                                      {"mke2fs", "e2fsprogs", "e2fsprogs"},
                                                      {"newuidmap", "uidmap", "shadow-utils"},
                                                      {"unshare", "util-linux", "util-linux"},
                                                      {"bwrap", "bubblewrap", "bubblewrap"},
                                                      {"ip", "iproute2", "iproute"},
                                                      {"socat", "socat", "socat"},
                                                      {"xz", "xz-utils", "xz"}}) {
        if (findProgram(program).isEmpty())
            missing.push_back({program, install(inDebian, inFedora)});
    }
    if (!QFile::exists("/usr/share/keyrings/debian-archive-keyring.gpg"))
        missing.push_back({"Debian's archive keys", install("debian-archive-keyring", "debian-keyring")});

    const passwd *entry = getpwuid(geteuid());
    const QByteArray account = geteuid() == 0 || !entry ? serviceAccountName : entry->pw_name;
    if (!hasSubordinateIds(account)) {
        missing.push_back({formatted("subordinate ids for the account %1", account),
                           formatted("Run `sudo usermod --add-subuids %1 --add-subgids %1 %2`.", freeSubordinateIds(),
                                     shellLine({account}))});
    }
    for (const auto &[setting, value] :
         {std::pair{"kernel.unprivileged_userns_clone", 1}, {"user.max_user_namespaces", 10000}}) {
        if (systemFile("/proc/sys/" + QString(setting).replace('.', '/')) == "0")
            missing.push_back({"user namespaces", formatted("Run `sudo sysctl %1=%2`.", setting, value)});
    }
    return missing;
}

} // namespace glovebox
