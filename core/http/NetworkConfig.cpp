#include "http/NetworkConfig.h"

#include "base/Decoding.h"
#include "base/Files.h"
#include "base/Units.h"
#include "config/TomlValue.h"

#include <QDir>
#include <QRegularExpression>
#include <QUrl>

namespace glovebox {

namespace {

Result<AddressRange> readRange(const TomlValue &value)
{
    GB_LET(const QString text, value.toText());
    AddressRange range = QHostAddress::parseSubnet(text.trimmed());
    const auto holdsIt = [&range](const QString &openable) {
        const AddressRange whole = QHostAddress::parseSubnet(openable);
        return range.first.isInSubnet(whole) && range.second >= whole.second;
    };
    if (std::ranges::none_of(openableRanges, holdsIt))
        return value.error(formatted("Expected one of these ranges, or a part of one: %1.", openableRanges.join(", ")));
    return range;
}

} // namespace

bool isOpenedBy(const QList<AddressRange> &ranges, const QString &address)
{
    static const QStringList metadataServices{"100.100.100.200", "fd00:ec2::254", "fd20:ce::254"};
    const auto holdsIt = [parsed = QHostAddress(address)](const AddressRange &range) {
        return parsed.isInSubnet(range);
    };
    return !metadataServices.contains(address) && std::ranges::any_of(ranges, holdsIt);
}

Result<NetworkConfig> NetworkConfig::load(const QString &file)
{
    NetworkConfig config;
    if (!QFileInfo::exists(file))
        return config;
    GB_LET(const QByteArray content, readFile(file, MiB));
    GB_LET(const TomlValue root, TomlValue::parse(content, file));
    GB_TRY(root.expectTable({"proxy", "trusted_roots", "resolved_ranges"}));

    if (const TomlValue proxy = root["proxy"]; proxy.isPresent()) {
        GB_LET(const QString text, proxy.toText());
        // People write a password as it is, so it reaches to the last "@", whatever it holds.
        static const QRegularExpression parts(R"(\A([a-zA-Z][a-zA-Z0-9+.-]*://)?(?:(.*)@)?([^@]*)\z)",
                                              QRegularExpression::DotMatchesEverythingOption);
        const QRegularExpressionMatch found = parts.match(text.trimmed());
        const QUrl url((found.capturedLength(1) > 0 ? found.captured(1) : "http://") + found.captured(3));
        const auto host = canonicalHost(url.host());
        if (!url.isValid() || url.scheme() != "http" || !host || url.hasFragment() || url.hasQuery())
            return proxy.error("Expected an HTTP proxy, such as \"http://proxy.example.com:3128\".");
        config.proxy = Endpoint{*host, static_cast<quint16>(url.port(httpPort))};
        if (const QByteArray account = found.captured(2).toUtf8(); !account.isEmpty())
            config.proxyAuthorization =
                "Basic " + percentDecoded(account + (account.contains(':') ? "" : ":")).toBase64();
    }
    for (const TomlValue &item : root["trusted_roots"].oneOrMany()) {
        GB_LET(const QString path, item.toText());
        const auto pem = readFile(QFileInfo(file).dir().filePath(path), 4 * MiB).and_then(decodeText);
        if (!pem)
            return item.error(pem.error().message + " Certificates must be in PEM format.");
        if (!pem->contains("-----BEGIN CERTIFICATE-----"))
            return item.error(formatted("%1 holds no certificate in PEM format.", inQuotes(path)));
        config.trustedRoots += pem->toUtf8() + '\n';
    }
    for (const TomlValue &item : root["resolved_ranges"].oneOrMany()) {
        GB_LET(config.resolvedRanges.emplace_back(), readRange(item));
    }
    return config;
}

} // namespace glovebox
