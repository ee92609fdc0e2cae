#include "base/Ids.h"

#include <QCryptographicHash>
#include <QRandomGenerator>

#include <algorithm>
#include <string_view>

namespace glovebox {

QByteArray randomBytes(qsizetype count)
{
    QByteArray bytes(count, Qt::Uninitialized);
    std::ranges::generate(bytes, [] { return static_cast<char>(QRandomGenerator::system()->generate()); });
    return bytes;
}

QString randomId(qsizetype length)
{
    constexpr std::string_view alphabet = "abcdefghjkmnpqrstuvwxyz23456789";
    constexpr auto letters = static_cast<quint32>(alphabet.find('2'));
    QString id;
    while (id.size() < length) {
        const quint32 choices = id.isEmpty() ? letters : static_cast<quint32>(alphabet.size());
        id += QLatin1Char(alphabet[QRandomGenerator::system()->bounded(choices)]);
    }
    return id;
}

bool isPlainName(const QString &name)
{
    constexpr qsizetype maxNameLength = 64;
    const auto isAlphanumeric = [](QChar c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
    return !name.isEmpty() && name.size() <= maxNameLength && isAlphanumeric(name.front()) &&
           std::ranges::all_of(name, [&](QChar c) { return isAlphanumeric(c) || c == '-' || c == '_'; });
}

QByteArray sha256(const QByteArray &data)
{
    return QCryptographicHash::hash(data, QCryptographicHash::Sha256);
}

} // namespace glovebox
