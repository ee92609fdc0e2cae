#pragma once

#include "record/SearchIndex.h"
#include "widgets/RowsModel.h"

#include <QCoreApplication>

namespace glovebox {

/// One row of the list of sessions.
struct SessionRow {
    Q_DECLARE_TR_FUNCTIONS(glovebox::SessionRow)

public:
    QJsonObject summary;

    /// In words, a reason for ending or a state.
    static QString endingName(const QString &reason);
    QString ending() const { return summary["reason"].toString(summary["state"].toString()); }

    Cell startedCell() const;
    Cell taskCell() const;
    Cell labelsCell() const;
    Cell outcomeCell() const;
    Cell endingCell() const;
    Cell lengthCell() const;
    Cell actionsCell() const;
    Cell refusalsCell() const;
    Cell alarmsCell() const;
    Cell writesCell() const;
    Tone standsOut() const { return summary["alarms"].toInteger() > 0 ? Tone::Danger : Tone::Plain; }
};

class SessionModel : public RowsModel<SessionRow> {
public:
    using RowsModel::RowsModel;
    QVariant data(const QModelIndex &index, int role) const override;
};

/// One row of the results of a search.
struct HitRow {
    Q_DECLARE_TR_FUNCTIONS(glovebox::HitRow)

public:
    SearchHit hit;
    SessionRow session;

    Cell timeCell() const;
    Cell snippetCell() const;
    Cell placeCell() const;
    Cell sessionCell() const { return {session.taskCell().text, Tone::Muted}; }
    Tone standsOut() const { return Tone::Plain; }
};

class HitModel : public RowsModel<HitRow> {
public:
    using RowsModel::RowsModel;
    QVariant data(const QModelIndex &index, int role) const override;
};

} // namespace glovebox
