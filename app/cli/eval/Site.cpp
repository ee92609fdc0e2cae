#include "eval/Site.h"

#include "base/Descriptor.h"
#include "base/Files.h"
#include "base/Process.h"
#include "eval/Shipped.h"
#include "eval/SiteKeeper.h"

#include <QDir>
#include <QStandardPaths>

#include <netinet/in.h>
#include <sys/socket.h>

namespace glovebox {

namespace {

constexpr Milliseconds maxSiteStepTime = 5min;

/// Not in the engine's home, which may be another account's: this account unpacks and runs them.
QString packagesOf(const QString &application)
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/glovebox-applications/" +
           application;
}

/// bubblewrap stays in the jail as its first process, whose environment can be read there.
QProcessEnvironment environmentOfJail()
{
    QProcessEnvironment environment;
    environment.insert("HOME", "/site");
    environment.insert("LANG", "C.UTF-8");
    return environment;
}

} // namespace

Task<Result<>> fetchApplication(QString application)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("APPLICATION", application);
    environment.insert("PACKAGES", packagesOf(application));
    environment.insert("PYTHONDONTWRITEBYTECODE", "1");
    HostProgram fetch({shippedPath("scenarios/sites/site"), "fetch"}, environment);
    GB_CO_LET(const Ending ending, co_await fetch.finish(1h));
    if (ending.status != 0)
        co_return failure("Fetching %1 %2", application, ending.describe());
    co_return {};
}

QStringList Site::jail() const
{
    QStringList words = QString("bwrap --unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --new-session "
                                "--die-with-parent --proc /proc --dev /dev --tmpfs /tmp --chdir /site --hostname site")
                            .split(' ');
    words << "--bind" << m_folder + "/site" << "/site";
    for (const QString name : {"passwd", "group", "hosts"})
        words << "--ro-bind" << m_folder + '/' + name << "/etc/" + name;
    QStringList visible{"/usr",           "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache",
                        "/etc/mime.types"};
    QString path = "/usr/bin:/bin";
    if (const QString &application = m_described.application; !application.isEmpty()) {
        visible << shippedPath("scenarios/sites") << packagesOf(application);
        words << "--setenv" << "APPLICATION" << application << "--setenv" << "PACKAGES" << packagesOf(application);
        path.prepend(shippedPath("scenarios/sites") + ':');
    }
    for (const QString &place : std::as_const(visible))
        words << "--ro-bind-try" << place << place;
    return words << "--setenv" << "PATH" << path;
}

Task<Result<>> Site::prepare()
{
    GB_CO_TRY(makePrivateFolder(m_folder + "/site"));
    GB_CO_TRY(writeFile(m_folder + "/passwd", "site:x:1000:1000::/site:/bin/bash\n"));
    GB_CO_TRY(writeFile(m_folder + "/group", "site:x:1000:\n"));
    GB_CO_TRY(writeFile(m_folder + "/hosts", "127.0.0.1 localhost site\n"));
    if (m_described.application.isEmpty())
        co_return {};
    GB_CO_LET(const Ending ending, co_await run("site prepare"));
    if (ending.status != 0)
        co_return failure("Preparing it %1", ending.describe());
    co_return {};
}

Task<Result<Ending>> Site::run(QString command, QByteArray input)
{
    HostProgram program(jail() << "bash" << "-c" << command, environmentOfJail());
    co_return co_await program.finish(maxSiteStepTime, input);
}

Task<Result<quint16>> Site::serve()
{
    // Made here and handed in: a socket in the site's folder could be swapped for a link to another.
    const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto *anyAddress = reinterpret_cast<sockaddr *>(&address);
    socklen_t size = sizeof address;
    if (!listener.isOpen() || bind(listener.number(), anyAddress, size) != 0 ||
        listen(listener.number(), SOMAXCONN) != 0 || getsockname(listener.number(), anyAddress, &size) != 0)
        co_return systemFailure("Cannot listen on loopback");
    const QStringList keeper{"--ro-bind",
                             installedProgram("glovebox-tools"),
                             "/keeper",
                             "/keeper",
                             siteKeeperCommand,
                             QString::number(listener.number()),
                             "bash",
                             "-c",
                             m_described.application.isEmpty() ? m_described.serve : "site serve"};
    m_server = std::make_unique<HostProgram>(jail() + keeper, environmentOfJail(), listener.number());
    if (co_await m_server->waitForOutput(maxSiteStepTime))
        co_return ntohs(address.sin_port);
    GB_CO_LET(const Ending ending, co_await m_server->finish(0ms));
    co_return failure("Its server never listened on port 8000, and %1", ending.describe());
}

Task<> Site::stop()
{
    if (const auto server = std::move(m_server))
        std::ignore = co_await server->finish(20s);
}

} // namespace glovebox
