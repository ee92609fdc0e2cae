#include "network/NetworkConfig.h"

#include "base/Files.h"
#include "base/Units.h"
#include "config/TomlValue.h"

#include <QDir>
#include <QUrl>

namespace glovebox {

Result<NetworkConfig> NetworkConfig::load(const QString &file)
{
    NetworkConfig config;
    if (!QFileInfo::exists(file))
        return config;
    GB_LET(const QByteArray content, readFile(file, MiB));
    GB_LET(const TomlValue root, TomlValue::parse(content, file));
    GB_TRY(root.expectTable({"proxy", "trusted_roots"}));

    if (const TomlValue proxy = root["proxy"]; proxy.isPresent()) {
        GB_LET(const QString text, proxy.toText());
        const QUrl url((text.contains("://") ? "" : "http://") + text.trimmed());
        const auto host = canonicalHost(url.host());
        if (url.scheme() != "http" || !host)
            return proxy.error("Expected an HTTP proxy, such as \"http://proxy.example.com:3128\".");
        config.proxy = Endpoint{*host, static_cast<quint16>(url.port(httpPort))};
        if (!url.userInfo().isEmpty())
            config.proxyAuthorization = "Basic " + (url.userName() + ':' + url.password()).toUtf8().toBase64();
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
    return config;
}

} // namespace glovebox
