#pragma once

#include "record/EventKind.h"

#include <QJsonObject>
#include <QMap>

namespace glovebox {

inline constexpr int sessionFormatVersion = 3;
inline constexpr int sessionApplicationId = 0x47424f58;

/// Milliseconds since 1970, in UTC.
using Moment = qint64;

/// 0 unless `timestamp` is an ISO date and time between the years 1970 and 9999.
Moment momentOf(const QString &timestamp);
QString timestampOf(Moment moment);

/// One row of a session's log. docs/reference/session-format.md lists the kinds and their fields.
struct Event {
    EventKind kind;
    /// What the host itself established.
    QJsonObject facts;
    /// Whatever an agent, a guest or a person wrote. Each is a row of its own, so that it can be removed alone.
    QMap<QString, QString> texts;
    QByteArray png;
    /// The `seq` of the action that this belongs to, or 0.
    qint64 action = 0;

    // Set by the log. An importer may give the time.
    qint64 seq = 0;
    QString time;
    QString pictureHash;

    Moment moment() const { return momentOf(time); }

    /// Flat, as `log --json` prints it.
    QJsonObject toJson() const;
};

QString sessionPath(const QString &folder, const QString &id);

} // namespace glovebox
