#include "policy/PolicySource.h"

#include "base/Files.h"
#include "base/Units.h"
#include "config/TomlValue.h"

#include <QDir>
#include <QJsonArray>

namespace glovebox {

namespace {

constexpr qsizetype longestChain = 16;
constexpr qint64 largestPolicyFile = MiB;

struct BuiltInText {
    const char *name;
    const char *text;
};

constexpr BuiltInText builtInTexts[] = {
#include "BuiltInPolicies.inc"
};

Result<QByteArray> readPolicyFile(const QString &path, const QString &asWritten)
{
    if (!QFileInfo::exists(path) && !asWritten.contains('/') && !asWritten.contains('.')) {
        return badInput("%1 is neither a file nor a built-in policy (%2).%3", inQuotes(asWritten),
                        builtInPolicyNames().join(", "), didYouMean(asWritten, builtInPolicyNames()));
    }
    const auto bytes = readFile(path, largestPolicyFile);
    return bytes ? bytes : badInput(bytes.error().message);
}

} // namespace

QStringList builtInPolicyNames()
{
    QStringList names;
    for (const BuiltInText &builtIn : builtInTexts)
        names += builtIn.name;
    return names;
}

QByteArray builtInPolicyText(const QString &name)
{
    for (const BuiltInText &builtIn : builtInTexts) {
        if (name.trimmed().toLower() == builtIn.name)
            return builtIn.text;
    }
    return {};
}

QList<BuiltInPolicy> builtInPolicies()
{
    QList<BuiltInPolicy> policies;
    for (const auto &[name, text] : builtInTexts)
        policies += {name, TomlValue::parse(text, name).value()["description"].toText().value()};
    return policies;
}

PolicySource PolicySource::fromText(const QString &origin, const QByteArray &toml)
{
    return {{{origin, toml}}};
}

Result<PolicySource> PolicySource::load(const QString &nameOrPath)
{
    if (const QByteArray text = builtInPolicyText(nameOrPath); !text.isNull())
        return fromText(nameOrPath.trimmed().toLower(), text);

    GB_LET(const QByteArray first, readPolicyFile(nameOrPath, nameOrPath));
    PolicySource source = fromText(nameOrPath, first);
    QStringList seen{QFileInfo(nameOrPath).canonicalFilePath()};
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
        const auto bytes = readPolicyFile(path, parent);
        if (!bytes)
            return extends.error(bytes.error().message);
        if (seen.contains(QFileInfo(path).canonicalFilePath()))
            return extends.error(formatted("%1 leads back to this file, which makes a cycle.", inQuotes(parent)));
        if (source.files.size() == longestChain)
            return extends.error(formatted("More than %1 files extend one another.", longestChain));
        seen += QFileInfo(path).canonicalFilePath();
        source.files += {path, *bytes};
    }
}

QJsonObject PolicySource::toJson() const
{
    QJsonArray list;
    for (const PolicyFile &file : files)
        list += QJsonObject{{"origin", file.origin}, {"base64", QString::fromLatin1(file.bytes.toBase64())}};
    return {{"files", list}};
}

Result<PolicySource> PolicySource::fromJson(const QJsonObject &json)
{
    const QJsonArray list = json["files"].toArray();
    if (list.isEmpty() || list.size() > longestChain)
        return badInput("A policy needs \"files\": a list of 1 to %1.", longestChain);
    PolicySource source;
    for (const auto &item : list) {
        const QJsonObject file = item.toObject();
        const auto bytes = QByteArray::fromBase64Encoding(file["base64"].toString().toLatin1(),
                                                          QByteArray::AbortOnBase64DecodingErrors);
        if (!file["origin"].isString() || !file["base64"].isString() || !bytes || (*bytes).size() > largestPolicyFile)
            return badInput("A policy's file needs \"origin\", and up to %1 in \"base64\".",
                            describeSize(largestPolicyFile));
        source.files += {file["origin"].toString(), *bytes};
    }
    return source;
}

} // namespace glovebox
