#include "policy/PolicyChain.h"

#include "base/Files.h"
#include "config/TomlValue.h"

#include <QDir>

namespace glovebox {

Result<QByteArray> readPolicyFile(const QString &path, const QString &asWritten)
{
    if (!QFileInfo::exists(path) && !asWritten.contains('/') && !asWritten.contains('.')) {
        return badInput("%1 is neither a file nor a built-in policy (%2).%3", inQuotes(asWritten),
                        builtInPolicyNames().join(", "), didYouMean(asWritten, builtInPolicyNames()));
    }
    const auto bytes = readFile(path, largestPolicyFile);
    return bytes ? bytes : badInput(bytes.error().message);
}

Result<> checkIsNoStream(const QString &path)
{
    if (const QFileInfo file(path); file.exists() && !file.isFile() && !file.isDir())
        return badInput("%1 is not an ordinary file.", visibleText(path));
    return {};
}

Result<PolicySource> withExtendedFiles(const PolicyFile &first)
{
    PolicySource source{{first}};
    QStringList seen{QFileInfo(first.origin).canonicalFilePath()};
    while (true) {
        const PolicyFile file = source.files.last();
        GB_LET(const TomlValue root, TomlValue::parse(file.bytes, file.origin));
        const TomlValue extends = root["extends"];
        if (!extends.isPresent())
            return source;
        GB_LET(const QString parent, extends.toText());
        if (!builtInPolicyText(parent).isNull())
            return source;

        const QString path = parent.startsWith("~/") ? QDir::home().filePath(parent.mid(2))
                                                     : QFileInfo(file.origin).dir().filePath(parent);
        GB_TRY(extends.placed(checkIsNoStream(path)));
        GB_LET(const QByteArray bytes, extends.placed(readPolicyFile(path, parent)));
        if (seen.contains(QFileInfo(path).canonicalFilePath()))
            return extends.error(formatted("%1 leads back to this file, which makes a cycle.", inQuotes(parent)));
        if (source.files.size() == maxPolicyChainLength)
            return extends.error(formatted("More than %1 files extend one another.", maxPolicyChainLength));
        seen += QFileInfo(path).canonicalFilePath();
        source.files += {path, bytes};
    }
}

} // namespace glovebox
