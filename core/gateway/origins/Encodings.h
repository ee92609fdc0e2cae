#pragma once

#include <QList>
#include <QString>

namespace glovebox {

struct DecodedText {
    QString text;
    /// For a person, such as "base64". Empty if the text was plain, or only escaped.
    QString encoding;
};

/// The text itself, and then all that it says in percent, HTML and JSON escapes, base64, base32, hexadecimal and gzip,
/// also one inside another. Together they are at most a few times as long.
QList<DecodedText> decodingsOf(const QString &untrusted);

QString withoutEntities(const QString &untrusted);
QString withoutBackslashEscapes(const QString &untrusted);

} // namespace glovebox
