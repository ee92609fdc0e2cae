#include "web/NotifyTarget.h"

#include "base/Files.h"
#include "base/Units.h"
#include "config/TomlValue.h"
#include "runner/WebClient.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace glovebox {

namespace {

Result<NotifyTarget> readTarget(const TomlValue &table)
{
    static const QRegularExpression topic(R"(\A[-_A-Za-z0-9]{1,64}\z)");
    static const QRegularExpression token(R"(\A[!-~]+\z)");
    GB_TRY(table.expectTable({"ntfy", "webhook", "token", "after", "headlines"}));
    if (table["ntfy"].isPresent() == table["webhook"].isPresent())
        return table.error("Give either ntfy or webhook. For both, write two [[notify]] tables.");
    const bool isNtfy = table["ntfy"].isPresent();
    const TomlValue address = table[isNtfy ? "ntfy" : "webhook"];
    GB_LET(const QString text, address.toText());
    NotifyTarget target{isNtfy ? NotifyTarget::Kind::Ntfy : NotifyTarget::Kind::Webhook,
                        QUrl(text.trimmed(), QUrl::StrictMode)};
    const QUrl &url = target.url;
    if (!url.isValid() || url.host().isEmpty() || (url.scheme() != "https" && url.scheme() != "http"))
        return address.error("Expected a URL that starts with https:// or http://.");
    if (isNtfy && !url.adjusted(QUrl::StripTrailingSlash).fileName().contains(topic))
        return address.error("Expected a URL that ends in the topic, which has letters, digits, \"-\" and \"_\".");
    if (table["token"].isPresent()) {
        GB_LET(target.token, table["token"].toText());
        if (!target.token.contains(token))
            return table["token"].error("A token is one word of ASCII.");
    }
    if (table["after"].isPresent()) {
        GB_LET(target.after, table["after"].toDuration());
    }
    if (table["headlines"].isPresent()) {
        GB_LET(target.getsHeadlines, table["headlines"].toBoolean());
    }
    return target;
}

/// Slack reads these three as the start of a link, a mention or an escape.
QString inertForSlack(QString text)
{
    return text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
}

} // namespace

Result<QList<NotifyTarget>> NotifyTarget::load(const QString &file)
{
    QList<NotifyTarget> targets;
    if (!QFileInfo::exists(file))
        return targets;
    GB_LET(const QByteArray content, readFile(file, MiB));
    GB_LET(const TomlValue root, TomlValue::parse(content, file));
    GB_TRY(root.expectTable({"notify"}));
    for (const TomlValue &table : root["notify"].oneOrMany()) {
        GB_LET(const NotifyTarget target, readTarget(table));
        targets += target;
    }
    return targets;
}

QString NotifyTarget::name() const
{
    return formatted(kind == Kind::Ntfy ? "ntfy at %1" : "the webhook at %1", url.host());
}

QJsonObject NotifyTarget::bodyOf(const Notification &notification) const
{
    if (kind == Kind::Ntfy) {
        return {{"topic", url.adjusted(QUrl::StripTrailingSlash).fileName()},
                {"title", notification.title},
                {"message", notification.text},
                {"click", notification.link},
                {"priority", notification.isUrgent ? 4 : 3}};
    }
    return {{"text", inertForSlack(notification.title + '\n' + notification.text) + '\n' + notification.link},
            {"unfurl_links", false},
            {"unfurl_media", false}};
}

Task<Result<>> NotifyTarget::send(WebClient *client, Notification notification) const
{
    WebRequest request{.url = url, .body = bodyOf(notification)};
    // ntfy takes JSON at its root, with the topic inside.
    if (kind == Kind::Ntfy)
        request.url = url.adjusted(QUrl::StripTrailingSlash).adjusted(QUrl::RemoveFilename);
    if (!token.isEmpty())
        request.headers["Authorization"] = "Bearer " + token.toLatin1();
    GB_CO_LET(const WebResponse response, co_await client->send(request, 20s, {}));
    if (response.status / 100 != 2)
        co_return failure("It answered with HTTP status %1.", response.status);
    co_return {};
}

} // namespace glovebox
