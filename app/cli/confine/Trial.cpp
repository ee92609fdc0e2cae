#include "confine/Trial.h"

#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "confine/Keeper.h"

#include <QCryptographicHash>
#include <QFile>

#include <unistd.h>

namespace glovebox {

namespace {

/// Installs a profile that lets this one program make user namespaces, and restricts nothing.
QString appArmorCommand(const QString &program)
{
    const QByteArray path = QFile::encodeName(program);
    // A checkout and an installed copy each need their own.
    const QString name = "glovebox-" + QCryptographicHash::hash(path, QCryptographicHash::Sha256).toHex().left(8);
    // As \xNN, no character means anything to AppArmor's patterns or to a shell.
    const QByteArray literal = path.toPercentEncoding("/").replace('%', "\\x");
    // Not the shell's own echo, which may undo those escapes.
    return formatted("/bin/echo 'abi <abi/4.0>, profile %1 \"%2\" flags=(unconfined) { userns, }' | "
                     "sudo sh -c 'tee /etc/apparmor.d/%1 | apparmor_parser -r'",
                     name, literal);
}

} // namespace

Task<Result<>> tryConfinement(View view)
{
    const auto tried = co_await runProgram(installedProgram("glovebox-tools"), {keeperCommand, view.toText()}, 60s);
    if (!tried)
        co_return failure(lastGloveboxError(tried.error().message));
    co_return {};
}

QString confinementRemedy()
{
    const auto setting = [](const QString &name) {
        return readFile("/proc/sys/" + QString(name).replace('.', '/'), KiB).value_or(QByteArray()).trimmed();
    };
    if (geteuid() != 0 && setting("kernel.apparmor_restrict_unprivileged_userns") == "1") {
        return formatted("AppArmor restricts user namespaces. To allow them to this program, run `%1`.",
                         appArmorCommand(QFile::symLinkTarget("/proc/self/exe")));
    }
    for (const auto &[name, value] :
         {std::pair{"kernel.unprivileged_userns_clone", 1}, {"user.max_user_namespaces", 10000}}) {
        if (setting(name) == "0")
            return formatted("User namespaces are turned off. Run `sudo sysctl %1=%2`.", name, value);
    }
    return "That takes Linux 5.12, and the right to make user namespaces, which a container may withhold.";
}

} // namespace glovebox
