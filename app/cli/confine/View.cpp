#include "confine/View.h"

#include "base/Json.h"
#include "base/Process.h"

#include <QCoreApplication>
#include <QDir>

#include <pwd.h>
#include <unistd.h>

namespace glovebox {

namespace {

bool isAtOrBelow(const QString &path, const QString &folder)
{
    const QString outer = QFileInfo(folder).canonicalFilePath();
    return !outer.isEmpty() && (outer == "/" || (QFileInfo(path).canonicalFilePath() + '/').startsWith(outer + '/'));
}

/// HOME may have been pointed away from the account's own.
QStringList homeFolders()
{
    QStringList folders{QDir::homePath()};
    if (const passwd *account = getpwuid(geteuid()))
        folders += QFile::decodeName(account->pw_dir);
    folders.removeDuplicates();
    folders.removeAll("/");
    return folders;
}

/// Every installation of this account's, and what else would let a program act as the operator.
QStringList operatorsOwn(const Home &home)
{
    QStringList paths{home.config,          home.data,   home.cache,    home.runtime,
                      serviceAccountFolder, "/run/user", "/run/initctl"};
    QStringList dataFolders{qEnvironmentVariable("XDG_DATA_HOME")};
    for (const char *variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"}) {
        if (const QString folder = qEnvironmentVariable(variable); QDir::isAbsolutePath(folder))
            paths += folder + "/glovebox";
    }
    for (const QString &folder : homeFolders()) {
        for (const char *name : {".config/glovebox", ".local/share/glovebox", ".cache/glovebox",
                                 ".local/state/glovebox", ".ssh", ".Xauthority"})
            paths += folder + '/' + name;
        dataFolders += folder + "/.local/share";
    }
    for (const QString &folder : std::as_const(dataFolders)) {
        if (QDir::isAbsolutePath(folder))
            paths += {folder + "/keyrings", folder + "/kwalletd"};
    }
    if (const QString cookies = qEnvironmentVariable("XAUTHORITY"); QDir::isAbsolutePath(cookies))
        paths += cookies;
    return paths;
}

} // namespace

Result<View> View::forAgent(const Home &home)
{
    const QString work = QDir::currentPath();
    View view{.writable = {"/tmp", "/var/tmp"},
              .readOnly = {QCoreApplication::applicationFilePath()},
              .hidden = operatorsOwn(home)};
    for (const QString &program : QDir(installedProgram({})).entryList({"glovebox", "glovebox-*"}, QDir::Files))
        view.readOnly += installedProgram(program);
    for (const QString &hidden : std::as_const(view.hidden)) {
        if (isAtOrBelow(work, hidden))
            return badInput("The command may not see %1. Start it from another folder.", visibleText(hidden));
    }
    // These choose the policy of an MCP client's next sandbox.
    for (const char *name : {".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"})
        view.readOnly += work + '/' + name;
    bool isAboveHome = work == "/";
    for (const QString &folder : homeFolders()) {
        const QStringList caches{folder + "/.cache", folder + "/.npm"};
        view.throwaway += caches;
        isAboveHome = isAboveHome || (isAtOrBelow(folder, work) && !isAtOrBelow(work, folder) && work != "/tmp");
        // Shells and the desktop run what these hold, and the home may well be the working folder.
        for (const QFileInfo &entry :
             QDir(folder).entryInfoList({".*", "bin"}, QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)) {
            if (isAtOrBelow(folder, work) && !caches.contains(entry.filePath()))
                view.readOnly += entry.filePath();
        }
    }
    if (!isAboveHome)
        view.writable += work;
    return view;
}

QString View::toText() const
{
    QJsonArray lists;
    for (const QStringList &paths : {throwaway, writable, pinned, readOnly, hidden})
        lists.append(QJsonArray::fromStringList(paths));
    return toJson(lists);
}

Result<View> View::fromText(const QString &text)
{
    GB_LET(const QJsonValue lists, parseJson(text.toUtf8()));
    return View{toStringList(lists[0]), toStringList(lists[1]), toStringList(lists[2]), toStringList(lists[3]),
                toStringList(lists[4])};
}

} // namespace glovebox
