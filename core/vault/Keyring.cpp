#include "vault/Keyring.h"

#include "base/Process.h"
#include "base/Units.h"

#include <QFileInfo>
#include <QProcess>
#include <QRegularExpression>

#include <unistd.h>

namespace glovebox {

namespace {

QStringList attributesOf(const QByteArray &name)
{
    return {"application", "glovebox", "vault", name.toHex()};
}

} // namespace

Keyring Keyring::ofThisUser()
{
    if (const QString address = qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS"); !address.isEmpty())
        return Keyring(address);
    // MCP clients start the engine without either variable.
    const QString socket = qEnvironmentVariable("XDG_RUNTIME_DIR", formatted("/run/user/%1", geteuid())) + "/bus";
    return Keyring(QFileInfo::exists(socket) ? "unix:path=" + QString(socket.toUtf8().toPercentEncoding("/")) : "");
}

Result<> Keyring::store(const QByteArray &name, const QByteArray &key, const QString &label) const
{
    GB_TRY(runTool(QStringList{"store", "--label", label} + attributesOf(name), key.toHex(), Prompt::Never));
    GB_LET(const QByteArray stored, find(name, Prompt::Never));
    return stored == key ? Result<>() : failure("did not keep it.");
}

Result<QByteArray> Keyring::find(const QByteArray &name, Prompt prompt) const
{
    // Unlike lookup, search tells a locked item from a missing one.
    static const QRegularExpression secretLine("^secret = ([0-9a-f]+)$", QRegularExpression::MultilineOption);
    const QStringList command = prompt == Prompt::Never ? QStringList{"search"} : QStringList{"search", "--unlock"};
    GB_LET(const QByteArray item, runTool(command + attributesOf(name), {}, prompt));
    if (item.trimmed().isEmpty())
        return failure(ErrorKind::NotFound, "no longer has it.");
    const QRegularExpressionMatch secret = secretLine.match(QString::fromUtf8(item));
    if (!secret.hasMatch())
        return failure("is locked. Unlock it, and try again.");
    return QByteArray::fromHex(secret.captured(1).toLatin1());
}

Result<QByteArray> Keyring::runTool(const QStringList &arguments, const QByteArray &input, Prompt prompt) const
{
    const std::chrono::milliseconds timeout = std::chrono::seconds(prompt == Prompt::Never ? 10 : 120);
    if (m_busAddress.isEmpty())
        return failure("cannot be reached from here. Run `glovebox stop`, and try again in a desktop session.");
    const QString program = findProgram("secret-tool");
    if (program.isEmpty())
        return failure("cannot be reached without secret-tool. Install libsecret-tools.");
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("DBUS_SESSION_BUS_ADDRESS", m_busAddress);
    QProcess tool;
    tool.setProcessEnvironment(environment);
    tool.start(program, arguments);
    tool.write(input);
    tool.closeWriteChannel();
    if (!tool.waitForFinished(static_cast<int>(timeout.count()))) {
        tool.kill();
        tool.waitForFinished();
        return failure("did not answer in %1. Unlock it, and try again.", describeDuration(timeout));
    }
    if (tool.exitStatus() != QProcess::NormalExit || tool.exitCode() != 0) {
        return failure("cannot be reached (%1). Run `glovebox stop`, and try again in a desktop session.",
                       visibleText(QString::fromUtf8(tool.readAllStandardError().right(300)).trimmed()));
    }
    return tool.readAllStandardOutput();
}

} // namespace glovebox
