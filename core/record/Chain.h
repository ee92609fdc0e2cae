#pragma once

#include <QByteArrayList>
#include <QJsonObject>

namespace glovebox {

/// SHA-256, in hexadecimal. Qt 6.4's own does not use the processor's instructions for it.
QString hexDigest(const QByteArrayList &parts);

/// The `chain` of a row: a hash of the previous row's and of the row's other columns, each behind its length.
QString chainLink(const QString &previous, const QByteArrayList &columns);

/// What is signed when a frame takes the place of a picture: that they have the same pixels.
QByteArray samePixelsMessage(const QString &pictureHash, const QString &frameLink);

/// What a session's signature covers: the ends of its two chains, and whether more may follow.
struct Head {
    qint64 count = 0;
    QString hash;
    qint64 frameCount = 0;
    QString frameHash;
    /// "open" or "closed".
    QString state = "open";
    QString signer;
    QString signature;

    QByteArray signedMessage() const;
    /// By the columns of the table `head`.
    QJsonObject toJson() const;
};

} // namespace glovebox
