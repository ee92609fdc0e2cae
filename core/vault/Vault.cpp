#include "vault/Vault.h"

#include "base/Descriptor.h"
#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QFileInfo>
#include <QSaveFile>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace glovebox {

bool Vault::exists() const
{
    return QFileInfo::exists(file());
}

Result<QByteArray> Vault::publicKey() const
{
    if (!exists()) {
        // Two sandboxes may meet their first password at once.
        GB_TRY(makePrivateFolder(m_folder));
        const Descriptor folder(::open(QFile::encodeName(m_folder).constData(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (!folder.isOpen() || flock(folder.number(), LOCK_EX) != 0)
            return systemFailure("Cannot open " + visibleText(m_folder));
        if (!exists())
            GB_TRY(write(KeyPair::generate()));
        fsync(folder.number());
    }
    GB_LET(const KeyPair keys, read());
    return keys.publicKey;
}

Result<KeyPair> Vault::open(Prompt prompt) const
{
    GB_LET(const KeyPair stored, read());
    const auto privateKey = stored.privateKey.isEmpty() ? m_keyring.find(stored.publicKey, prompt) : stored.privateKey;
    const QString remedy = formatted("Restore it from a backup, or remove %1 to have a new key made. What was "
                                     "encrypted so far opens only with the old one.",
                                     visibleText(file()));
    if (!privateKey) {
        return failure("The key to the secrets and the recorded passwords was put in the desktop's keyring, which %1%2",
                       privateKey.error().message, privateKey.error().kind == ErrorKind::NotFound ? ' ' + remedy : "");
    }
    auto keys = KeyPair::fromPrivateKey(*privateKey);
    if (!keys || keys->publicKey != stored.publicKey)
        return failure("The key to the secrets and the recorded passwords is damaged. %1", remedy);
    return keys;
}

bool Vault::moveToKeyring() const
{
    auto keys = read();
    if (keys && !keys->privateKey.isEmpty() && write(*keys))
        keys = read();
    return keys && keys->privateKey.isEmpty();
}

Result<KeyPair> Vault::read() const
{
    GB_LET(const QByteArray content, readFile(file(), 16 * KiB));
    const QJsonObject json = parseJsonObject(content).value_or(QJsonObject());
    KeyPair keys{QByteArray::fromHex(json["public"].toString().toLatin1()),
                 QByteArray::fromHex(json["private"].toString().toLatin1())};
    if (keys.publicKey.isEmpty())
        return failure("%1 is damaged. Restore it, or remove it to have a new key made.", visibleText(file()));
    return keys;
}

Result<> Vault::write(const KeyPair &keys) const
{
    QJsonObject json{{"public", QString(keys.publicKey.toHex())}};
    if (!m_keyring.store(keys.publicKey, keys.privateKey, "Glovebox: the key to its secrets and recorded passwords"))
        json["private"] = QString(keys.privateKey.toHex());
    return writePrivateFile(file(), toJson(json) + '\n');
}

Result<> writePrivateFile(const QString &path, const QByteArray &content)
{
    GB_TRY(makePrivateFolder(QFileInfo(path).path()));
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner) ||
        file.write(content) != content.size() || !file.commit())
        return failure("Cannot write %1: %2.", visibleText(path), file.errorString());
    return {};
}

} // namespace glovebox
