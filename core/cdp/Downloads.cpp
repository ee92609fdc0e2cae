#include "cdp/Downloads.h"

#include <QRegularExpression>

namespace glovebox {

CdpMessage withDownloadsInGuest(const CdpMessage &command)
{
    if (!command.method().endsWith(".setDownloadBehavior"))
        return command;
    QJsonObject params = command.params();
    params.remove("downloadPath");
    if (params["behavior"] != "deny")
        params["behavior"] = "default";
    return command.withParams(params);
}

std::optional<CdpMessage> withHarmlessDownloadNames(const CdpMessage &untrusted)
{
    static const QRegularExpression guid(R"(\A[0-9a-fA-F-]{36}\z)");
    const QString method = untrusted.method();
    // To a script, a list of one name is that name.
    if (untrusted.json.contains("method") && !untrusted.json["method"].isString())
        return std::nullopt;
    if (!method.endsWith(".downloadWillBegin") && !method.endsWith(".downloadProgress"))
        return untrusted;
    QJsonObject params = untrusted.params();
    if (!params.value("guid").toString().contains(guid))
        return std::nullopt;
    params.remove("filePath");
    if (params.contains("suggestedFilename"))
        params["suggestedFilename"] = plainFileName(params["suggestedFilename"].toString());
    return untrusted.withParams(params);
}

QString plainFileName(const QString &untrusted)
{
    constexpr qsizetype maxLength = 255;
    static const QRegularExpression unsafe(R"([/\\\x00-\x1f]|\A[.~]*\z)");
    return untrusted.left(maxLength).replace(unsafe, "_");
}

} // namespace glovebox
