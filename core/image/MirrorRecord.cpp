#include "image/MirrorRecord.h"

#include "base/Json.h"

#include <QUrl>

namespace glovebox {

namespace {

/// Without the path, and without any password.
QStringList mirrorsLabelled(const QByteArray &label, const QByteArray &record)
{
    QStringList mirrors;
    for (const QByteArray &line : record.split('\n')) {
        if (!line.startsWith(label + ' '))
            continue;
        QUrl url = QUrl::fromEncoded(line.mid(label.size()).trimmed());
        if (!url.isValid() || url.host().isEmpty() || (url.scheme() != "http" && url.scheme() != "https"))
            continue;
        url.setPort(url.port(url.scheme() == "http" ? 80 : 443));
        mirrors += url.adjusted(QUrl::RemoveUserInfo).authority(QUrl::FullyEncoded);
    }
    mirrors.removeDuplicates();
    return mirrors;
}

} // namespace

QByteArray withMirrorRecord(const QByteArray &session, const QByteArray &untrustedRecord)
{
    const QStringList hosts = mirrorsLabelled("final", untrustedRecord);
    auto json = parseJsonObject(session);
    if (hosts.isEmpty() || !json)
        return session;
    QStringList mapped = mirrorsLabelled("base", untrustedRecord);
    mapped.removeIf([&hosts](const QString &mirror) { return !hosts.contains(mirror); });
    json->insert("mirrors", QJsonObject{{"hosts", QJsonArray::fromStringList(hosts)},
                                        {"mapped", QJsonArray::fromStringList(mapped)}});
    return toJson(*json);
}

} // namespace glovebox
