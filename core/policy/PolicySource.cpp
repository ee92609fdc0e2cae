#include "policy/PolicySource.h"

#include "config/TomlValue.h"
#include "policy/PolicyChain.h"

#include <QJsonArray>

namespace glovebox {

namespace {

/// Each with its name first.
constexpr std::pair<const char *, const char *> builtInTexts[] = {
#include "BuiltInPolicies.inc"
};

} // namespace

QStringList builtInPolicyNames()
{
    QStringList names;
    for (const auto &[name, text] : builtInTexts)
        names += name;
    return names;
}

QByteArray builtInPolicyText(const QString &name)
{
    for (const auto &[known, text] : builtInTexts) {
        if (name.trimmed().toLower() == known)
            return text;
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

PolicySource PolicySource::fromSession(const QString &policyText)
{
    return {{{"the session's policy", policyText.toUtf8()}}, true};
}

Result<PolicySource> PolicySource::load(const QString &nameOrPath)
{
    if (const QByteArray text = builtInPolicyText(nameOrPath); !text.isNull())
        return fromText(nameOrPath.trimmed().toLower(), text);

    GB_LET(const QByteArray first, readPolicyFile(nameOrPath, nameOrPath));
    return withExtendedFiles({nameOrPath, first});
}

QJsonObject PolicySource::toJson() const
{
    QJsonArray list;
    for (const PolicyFile &file : files)
        list += QJsonObject{{"origin", file.origin}, {"base64", QString::fromLatin1(file.bytes.toBase64())}};
    return {{"files", list}, {"from_session", isFromSession}};
}

Result<PolicySource> PolicySource::fromJson(const QJsonObject &json)
{
    const QJsonArray list = json["files"].toArray();
    if (list.isEmpty() || list.size() > maxPolicyChainLength)
        return badInput("A policy needs \"files\": a list of 1 to %1.", maxPolicyChainLength);
    PolicySource source{.isFromSession = json["from_session"].toBool()};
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
