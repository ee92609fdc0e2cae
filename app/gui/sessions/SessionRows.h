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
    QString text(const char *key) const { return summary[key].toString(); }
    qint64 count(const char *key) const { return summary[key].toInteger(); }
    QString ending() const { return summary["reason"].toString(summary["state"].toString()); }

    Cell taskCell() const;

    static RowsModel<SessionRow> *makeModel();
};

/// One row of the results of a search.
struct HitRow {
    Q_DECLARE_TR_FUNCTIONS(glovebox::HitRow)

public:
    SearchHit hit;
    SessionRow session;

    Cell snippetCell() const;
    Cell placeCell() const;

    static RowsModel<HitRow> *makeModel();
};

} // namespace glovebox
