#pragma once

#include <QJsonObject>
#include <QMap>

namespace glovebox {

inline constexpr int sessionFormatVersion = 1;
inline constexpr int sessionApplicationId = 0x47424f58;

/// One row of a session's log. docs/sessions.md lists the kinds and their fields.
struct Event {
    QString kind;
    /// What the host itself established.
    QJsonObject facts;
    /// Whatever an agent, a guest or a person wrote. Each is a row of its own, so that it can be removed alone.
    QMap<QString, QString> texts;
    QByteArray png;
    /// The `seq` of the action that this belongs to, or 0.
    qint64 action = 0;

    // Set by the log.
    qint64 seq = 0;
    QString time;
    QString pictureHash;

    /// Flat, as `log --json` prints it.
    QJsonObject toJson() const;
};

QString sessionPath(const QString &folder, const QString &id);

} // namespace glovebox
