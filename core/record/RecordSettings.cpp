#include "record/RecordSettings.h"

#include "base/Files.h"
#include "base/ServiceLayout.h"
#include "config/TomlValue.h"
#include "record/SigningKey.h"

#include <QDir>
#include <QRegularExpression>

namespace glovebox {

Result<RecordSettings> RecordSettings::load(const Home &home)
{
    RecordSettings settings;
    const QString file = fileIn(home);
    if (!QFileInfo::exists(file))
        return settings;
    GB_LET(const QByteArray content, readFile(file, MiB));
    GB_LET(const TomlValue root, TomlValue::parse(content, file));
    GB_TRY(root.expectTable({"max_session_size", "max_total_size", "signers"}));
    for (const auto &[key, size] : {std::pair("max_session_size", &settings.maxSessionSize),
                                    std::pair("max_total_size", &settings.maxTotalSize)}) {
        if (root[key].isPresent()) {
            GB_LET(*size, root[key].toSize());
        }
    }
    const TomlValue signers = root["signers"];
    if (signers.isPresent() && !signers.isTable())
        return signers.error("Expected a table of names and keys.");
    for (const TomlValue &signer : signers.children()) {
        GB_LET(const QString text, signer.toText());
        GB_LET(const QString key, signer.placed(parsePublicKey(text)));
        settings.signers[key] = signer.key();
    }
    return settings;
}

Result<QString> nameOfSigner(const Home &home, const QString &publicKey)
{
    if (isOperatorsHome(home) && publicKeyOf(home) == publicKey)
        return "this installation";
    if (QFileInfo::exists(SigningKey::fileIn(home))) {
        GB_LET(const SigningKey own, SigningKey::of(home));
        if (own.publicKey() == publicKey)
            return isOperatorsHome(home) ? "this account, and not its service" : "this installation";
    }
    GB_LET(const RecordSettings settings, RecordSettings::load(home));
    return settings.signers.value(publicKey);
}

Result<> trustSigner(const Home &home, const QString &name, const QString &publicKey)
{
    static const QRegularExpression bareKey(R"(\A[A-Za-z0-9_-]{1,64}\z)");
    static const QRegularExpression header(R"(^[ \t]*\[[ \t]*signers[ \t]*\].*\n)",
                                           QRegularExpression::MultilineOption);
    if (!name.contains(bareKey))
        return badInput("%1 cannot name a signer. Use only letters, digits, \"-\" and \"_\".", inQuotes(name));
    const QString file = RecordSettings::fileIn(home);
    GB_LET(const RecordSettings settings, RecordSettings::load(home));
    if (settings.signers.contains(publicKey))
        return {};
    if (settings.signers.values().contains(name))
        return badInput("%1 has another key for %2. Choose another name, or remove that one.", file, name);
    GB_LET(QString text, QFileInfo::exists(file) ? readFile(file, MiB).and_then(decodeText) : Result<QString>());
    if (!text.isEmpty() && !text.endsWith('\n'))
        text += '\n';
    const QString line = formatted("%1 = \"%2\"\n", name, publicKey);
    if (const auto found = header.match(text); found.hasMatch())
        text.insert(found.capturedEnd(), line);
    else
        text += (settings.signers.isEmpty() ? "[signers]\n" : "signers.") + line;
    if (!TomlValue::parse(text.toUtf8(), file))
        return failure("The signers in %1 are written in a form that cannot be added to. Add: %2", file,
                       line.trimmed());
    QDir().mkpath(home.config);
    return writeFile(file, text.toUtf8());
}

} // namespace glovebox
