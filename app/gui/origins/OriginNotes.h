#pragma once

#include <QJsonArray>
#include <QWidget>

namespace glovebox {

/// Where a request's text comes from, on a card or in a replay.
class OriginNotes : public QWidget {
    Q_OBJECT

public:
    /// `canShow` says whether a note gets a button that leads to its moment.
    OriginNotes(const QJsonArray &untrusted, const std::function<bool(const QJsonObject &)> &canShow);

Q_SIGNALS:
    void momentWanted(const QString &session, qint64 event);
};

} // namespace glovebox
